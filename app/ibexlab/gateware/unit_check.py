"""A look at a core's co-processors before anything is built from them.

The simulator runs inside this process, so a unit that could stop or hang it is refused here.
"""

from __future__ import annotations

import re
from pathlib import Path

from ibexlab.base import cache, files, paths
from ibexlab.base.errors import InputError, ToolError
from ibexlab.base.progress import Progress
from ibexlab.base.tools import VERILATOR, execute
from ibexlab.chip import views
from ibexlab.chip.core import Core
from ibexlab.chip.extensions import CustomExtension
from ibexlab.gateware import coprocessors, syntax_tree, unit_probe
from ibexlab.gateware.mistakes import mistake_in

LONGEST_LOOP = 1024
UNROLLING = ("--unroll-count", str(LONGEST_LOOP))

_RTL = paths.HARDWARE / "rtl"
_OPTIONS = (
    *("--lint-only", "--flatten", "-Wno-fatal", "--timescale", "1ns/1ns", "-DSYNTHESIS"),
    *("--no-timing", "-Wwarn-ASSIGNDLY", "-Wwarn-STMTDLY"),
    *("--dumpi-tree", "3", "--Mdir", ".", *UNROLLING),
)
_MESSAGE = re.compile(r"^%(Error|Warning)-?(\w*): (?:.*/)?(\w+)\.sv:(\d+):\d+: (.*)", re.M)

_REFUSED_WARNINGS = {
    "UNOPTFLAT": "Break the loop with a register. If bits of one vector only feed other bits of "
    "it, write /* verilator split_var */ after its name, or compute it in one always_comb.",
    "MULTIDRIVEN": "Assign each register in one always_ff.",
    "MODDUP": "Rename the module.",
}
_NOT_HARDWARE = "Remove it, or put it under `ifndef SYNTHESIS. --waves records every signal."
_REFUSED_NODES = {
    "FINISH|STOP": ("$finish, $stop, $error and $fatal would end Ibex Lab itself", _NOT_HARDWARE),
    "WHILE|LOOP": (
        f"this loop is not certain to end within {LONGEST_LOOP:,} turns",
        "Give it constant bounds, and a counter that is wide enough to pass them.",
    ),
    "DISPLAY|U?C(STMT|FUNC|EXPR)USER|UC(STMT|FUNC)|SYSTEM[TF]|F(OPEN|OPENMCD|GETC|GETS|SCANF|READ)"
    "|(READ|WRITE)MEM|RAND|URANDOMRANGE|TIME|DUMPCTL": (
        "this system task is not hardware",
        f"{_NOT_HARDWARE} Write a table as a localparam.",
    ),
}


def checked_probe(core: Core, progress: Progress) -> Path:
    """The source of the probe on the core's co-processors. Raises InputError for a faulty one."""
    own, name = core.own_coprocessor, f"{unit_probe.MODULE}.sv"
    sources = [_RTL / "ibexlab_pkg.sv", *coprocessors.modules(core, progress)]
    options = [*_OPTIONS, *(f"-D{define}" for define in coprocessors.defines(core))]

    def inspect_into(folder: Path) -> None:
        with files.scratch_folder() as scratch:
            (scratch / "map.sv").write_text(views.systemverilog_package())
            (scratch / "rtl").mkdir()  # where Verilator does not look for a missing module
            # Without the waivers, which could hide a combinational loop.
            for file in sources:
                text = re.sub(r"(verilator\s+)lint_off", r"\1lint_on", file.read_text("utf-8"))
                (scratch / "rtl" / file.name).write_text(text, "utf-8")
            command: list[str | Path] = [VERILATOR.find(), *options, f"-I{_RTL}"]
            command += ["--top-module", coprocessors.PORT.stem, "map.sv"]
            command += [f"rtl/{file.name}" for file in sources]
            finished = execute(command, progress, cwd=scratch)
            dump = "".join(f.read_text(errors="replace") for f in scratch.glob("*_unroll.tree"))
        tree = syntax_tree.parse(dump)
        if own:
            _check_tree(tree, own)
            _check_messages(finished.messages, own)
        if finished.status or not tree.children:
            cause = f"Verilator cannot read the co-processors:\n{finished.messages[:2000]}"
            raise ToolError(cause, "Run 'ibexlab doctor' to check the installation.")
        (folder / name).write_text(unit_probe.probe_module(unit_probe.registers(tree)))

    readers = [Path(__file__), Path(unit_probe.__file__), Path(syntax_tree.__file__)]
    key = [VERILATOR.fingerprint(), cache.digest_files([*sources, *readers]), *options]
    return cache.entry("unit-probes", key, inspect_into, progress) / name


def _check_messages(messages: str, own: CustomExtension) -> None:
    for severity, rule, file, line, text in _MESSAGE.findall(messages):
        if file == coprocessors.PORT.stem:
            raise _misfit(own, text)
        if rule in ("STMTDLY", "ASSIGNDLY", "NOTIMING"):
            raise mistake_in(own, int(line), "a delay or a wait is not hardware", "Count cycles.")
        if file == own.module and (severity == "Error" or rule in _REFUSED_WARNINGS):
            raise mistake_in(own, int(line), text, _REFUSED_WARNINGS.get(rule, ""))


def _misfit(own: CustomExtension, fault: str) -> InputError:
    """For a complaint about the place where the port connects the unit."""
    headers = [rf"^[ \t]*module\s+{own.module}\b", r"^[ \t]*module\b", ""]
    start = next(found for one in headers if (found := re.search(one, own.source, re.M))).start()
    if fault.startswith("Cannot find file containing module"):
        fault = f"there is no module {own.module}"
    remedy = (
        f"The module {own.module} needs the inputs clk_i, rst_ni, req_i, we_i, be_i[3:0], "
        "addr_i[8:0] and wdata_i[31:0], the output rdata_o[31:0], and no other port."
    )
    return mistake_in(own, own.source.count("\n", 0, start) + 1, fault, remedy)


def _check_tree(tree: syntax_tree.Node, own: CustomExtension) -> None:
    nodes = list(tree.walk())
    for kinds, (fault, remedy) in _REFUSED_NODES.items():
        if found := next((node for node in nodes if re.fullmatch(kinds, node.kind)), None):
            raise mistake_in(own, found.line, fault, remedy)
    for node in nodes:
        if "[DPII" in node.details and node.kind == "CFUNC":
            raise mistake_in(own, node.line, "a C function is not hardware", _NOT_HARDWARE)
        if node.kind == "STRUCTSEL":  # a member of a packed struct is a SEL
            fault = "the probe cannot count the bits of an unpacked struct"
            raise mistake_in(own, node.line, fault, "Write 'struct packed'.")
