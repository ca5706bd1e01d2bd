# shellcheck shell=bash
# Completion of ibexlab and ./ibexlab in bash. The program that was typed gives the answers.
_ibexlab() {
    local program=${1//\\/}
    mapfile -t COMPREPLY < <(
        "${program/#\~/$HOME}" --complete bash "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null
    )
}
complete -o nospace -F _ibexlab ibexlab
