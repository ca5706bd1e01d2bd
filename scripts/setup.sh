# shellcheck shell=bash
# Set-up shared by ./ibexlab and the scripts beside this one, which set $root first.
#
# Each check is a shell builtin or one short process, so that a machine that has everything pays
# a few milliseconds. Messages go to standard error: standard output may carry JSON.

venv=${root:?}/.venv
missing_packages=()

say() {
    echo "ibexlab: $*" >&2
}

have() {
    command -v "$1" >/dev/null
}

# require_command COMMAND PACKAGE
require_command() {
    have "$1" || missing_packages+=("$2")
}

# require_packages PACKAGE...: for libraries and data, which have no command to look for.
require_packages() {
    have dpkg-query || return 0
    local installed package
    installed=$(dpkg-query --show --showformat '${db:Status-Status}:${Package} ' "$@" 2>/dev/null) ||
        true
    for package in "$@"; do
        [[ " $installed" == *" installed:$package "* ]] || missing_packages+=("$package")
    done
}

require_toolchain() {
    require_command verilator verilator
    require_command g++ g++
    require_command make make
    require_command srec_cat srecord
    [[ -e /usr/include/zlib.h ]] || missing_packages+=(zlib1g-dev) # for FST waveforms

    # A compiler that the user installed brings its own C library; Debian's needs picolibc.
    local compiler
    compiler=$(command -v riscv64-unknown-elf-gcc riscv32-unknown-elf-gcc riscv-none-elf-gcc) || true
    if [[ -z $compiler ]]; then
        missing_packages+=(gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf)
    elif [[ $compiler == /usr/bin/* && ! -d /usr/lib/picolibc/riscv64-unknown-elf ]]; then
        missing_packages+=(picolibc-riscv64-unknown-elf)
    fi
}

# A clang of version 17 or later, and its lld. Debian 12's plain clang is 14.
require_clang() {
    local major
    for major in {22..17}; do
        have "clang-$major" && have "ld.lld-$major" && return
    done
    missing_packages+=(clang-LLVM lld-LLVM)
}

require_gdb() {
    require_command gdb-multiarch gdb-multiarch
}

# Prints the version that stands for LLVM in a package's name: the newest that apt offers, up to
# the one that Ibex Lab is tested with.
llvm_version() {
    local major
    for major in 19 18 17 20 21 22; do
        if apt-cache show "clang-$major" "lld-$major" 2>/dev/null | grep '^Package: lld' >/dev/null; then
            echo "$major"
            return
        fi
    done
    echo 19
}

name_llvm_packages() {
    [[ ${missing_packages[*]} != *-LLVM* ]] ||
        missing_packages=("${missing_packages[@]/%-LLVM/-$(llvm_version)}")
}

# For the tests of the PYNQ target, which start a server of their own on loopback.
require_ssh_server() {
    require_command ssh openssh-client
    [[ -x /usr/sbin/sshd ]] || require_command sshd openssh-server
}

# What Qt's wheels expect of the system.
require_window_libraries() {
    require_packages fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libxcb-cursor0 \
        libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 \
        libxcb-shape0 libxkbcommon-x11-0
    # Looked for as a file: releases name this package differently, though apt accepts the old name.
    compgen -G '/usr/lib/*/libglib-2.0.so.0' >/dev/null || missing_packages+=(libglib2.0-0)
}

# Prints the first interpreter that is new enough and can create an environment.
find_python() {
    local python
    for python in python3 /usr/bin/python3; do
        if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    return 1
}

# Installs what the require_ functions found missing. A failure is not fatal: much works without
# any one package, and the program names the tool that a step lacks.
install_system_packages() {
    if [[ ! -x $venv/bin/python ]] && ! find_python >/dev/null; then
        missing_packages+=(python3 python3-venv)
    fi
    ((${#missing_packages[@]})) || return 0

    local as_root=() installed=
    ((EUID == 0)) || as_root=(sudo)
    if have apt-get && have "${as_root[0]:-apt-get}"; then
        say "installing with apt${as_root:+ (through sudo)}: ${missing_packages[*]%-LLVM}"
        "${as_root[@]}" apt-get update -qq >&2 || true
        name_llvm_packages
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${missing_packages[@]}" >&2 && installed=yes
        # Debian starts what it installs, but the tests want only the program.
        if [[ " ${missing_packages[*]} " == *" openssh-server "* && -d /run/systemd/system ]]; then
            "${as_root[@]}" systemctl disable --now ssh.socket ssh.service >&2 || true
        fi
        [[ -z $installed ]] || return 0
    fi
    name_llvm_packages
    say "could not install system packages. As root, run: apt-get install ${missing_packages[*]}"
}

# is_installed FILE: a copy of the requirements in the environment records that they are.
is_installed() {
    [[ -x $venv/bin/python ]] && cmp -s "$root/$1" "$venv/installed-$1"
}

# choose_environment FILE...: the checkout's own, unless that lacks something and is not this
# user's to change, as after root has set it up. The user then gets one in their home.
choose_environment() {
    [[ -w $venv || (! -e $venv && -w $root) ]] && return
    local file checksum
    for file in "$@"; do
        is_installed "$file" && continue
        checksum=$(cksum <<<"$root")
        venv=${XDG_DATA_HOME:-$HOME/.local/share}/ibexlab/venv-${checksum%% *}
        [[ -w $root/app ]] || export PYTHONPYCACHEPREFIX=$venv/bytecode
        return
    done
}

# install_python_packages FILE
install_python_packages() {
    local wanted=$root/$1 installed=$venv/installed-$1 python
    is_installed "$1" && return

    (
        flock 9 # another instance may be doing the same
        is_installed "$1" && exit
        if [[ ! -x $venv/bin/python || ! -x $venv/bin/pip ]]; then
            if ! python=$(find_python); then
                say "needs Python 3.11 or later with venv: apt-get install python3 python3-venv"
                exit 3
            fi
            if ! "$python" -m venv --clear "$venv" >&2; then
                say "cannot create $venv, as shown above."
                exit 3
            fi
        fi
        say "installing the Python packages of $1 into $venv"
        if ! "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$wanted" >&2; then
            say "pip failed, as shown above. Check the network connection and start again."
            exit 3
        fi
        # As pip does for what it installs: Python may be told not to keep bytecode by itself.
        "$venv/bin/python" -m compileall -qq "$root/app" >&2 || true
        cp "$wanted" "$installed"
    ) 9<"$root/scripts/setup.sh"
}
