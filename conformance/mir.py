"""Asks llc what it inserts into a run of instructions, by way of its machine IR.

llvm-mc names each instruction's opcode and operands. What it does not tell, which operands are
results and which registers are implied, is worked out here from the mnemonic.
"""

import re
import subprocess
from collections.abc import Iterable, Sequence

from .mc import ORACLE, Config

Run = Sequence[str]

_ENCODING = r"(_(vi|si|ci|gfx[0-9a-z]+))+$"
_NO_RESULT = re.compile(
    r"s_(setreg|sendmsg|ttrace|rfe|denorm)|v_nop|v_cmpx?_\w+_e32"
    r"|(?!v_)\w+_(store|write)_|global_atomic|global_load_lds|.* lds$"
)
_TWO_RESULTS = re.compile(r"v_permlane\d+_swap")
_IMPLIED = {
    r"v_|ds_|buffer|global|flat|lds|s_sendmsg": "implicit $exec",
    r"v_(\w+_b?f(16|32|64|8)|mfma|smfmac)|s_(setreg|getreg|denorm)": "implicit $mode",
    r"s_(setreg|denorm)": "implicit-def $mode",
    r"v_cmpx?_\w+_e32 vcc": "implicit-def $vcc",
    r"v_cmpx": "implicit-def $exec",
    r"v_cndmask_b32_e32|v_div_fmas": "implicit $vcc",
    r"flat": "implicit $flat_scr",
    r"s_(sendmsg|movrel|ttrace)|v_interp|lds_|.*(addtid|[ _][lg]ds)": "implicit $m0",
}

# From the name of one encoding to the compiler's name for the instruction, applied in order.
_RENAMED = {
    r"^(V_MFMA\w+)_gfx9\w\w_vcd$": r"\1_vgprcd_e64",
    r"^(V_S?MFMA\w+?)_(vi|gfx9\w\w)(_acd)?$": r"\1_e64",
    r"^(DS_(READ|WRITE)_B32)_(vi|gfx1.)$": r"\1_WITHOUT_M0",
    _ENCODING: "",
    r"^(V_(ACCVGPR_(READ|WRITE)_B32|DIV_FMAS_F32|\w+_F64|PERMLANE16_B32|CVT_\w+))$": r"\1_e64",
    r"^V_MAD_U16$": "V_MAD_U16_gfx9_e64",
    r"^(V_\w+LANE_B32)_e64": r"\1",
    r"^(S_\w*LOAD)_B32": r"\1_DWORD",
    r"_WITHOUT_M0": "_gfx9",
}


def _machine_ir(line: str, opcode: str, operands: list[str]) -> str:
    if "_dpp_gfx1" in opcode:  # the compiler has no operand for fi
        operands = operands[:-1]
    for pattern, replacement in _RENAMED.items():
        opcode = re.sub(pattern, replacement, opcode)
    if re.match(r"v_cmpx\w+ v\d", line):  # from gfx10 it writes exec alone
        opcode = opcode.replace("_e32", "_nosdst_e32")
    implied = [text for pattern, text in _IMPLIED.items() if re.match(pattern, line)]
    if re.fullmatch(r"DS_(READ|WRITE)_B32", opcode):
        implied.append("implicit $m0")
    if "UNUSED_PRESERVE" in line:
        implied.append(f"implicit {operands[0]}(tied-def 0)")
    count = 0 if _NO_RESULT.match(line) else 2 if _TWO_RESULTS.match(line) else 1
    results = ", ".join(operands[:count]) + " = " if count else ""
    return f"{results}{opcode} {', '.join(operands[count:] + implied)}"


def translate(config: Config, lines: Iterable[str]) -> dict[str, str]:
    """The machine IR of each line that the processor has."""
    distinct = sorted(set(lines))
    source = "".join(f"line{i}:\n{line}\n" for i, line in enumerate(distinct))
    command = [*ORACLE, *config.flags, "-show-inst"]
    shown = subprocess.run(command, input=source, capture_output=True, text=True).stdout
    found = {}
    for line, text in zip(distinct, re.split(r"line\d+:", shown)[1:], strict=True):
        if opcode := re.search(r"<MCInst #\d+ (\w+)", text):
            operands = [
                "$" + re.sub(_ENCODING, "", value).lower() if kind == "Reg" else value
                for kind, value in re.findall(r"<MCOperand (Reg|Imm):([-\w]+)>", text)
            ]
            found[line] = _machine_ir(line, opcode[1], operands)
    return found


def guard(config: Config, runs: Sequence[Run], machine_ir: dict[str, str]) -> list[list[str]]:
    """Each run as llc prints it, with whatever it takes to be safe."""
    blocks = "".join(
        f"  bb.{i}:\n" + "".join(f"    {machine_ir[line]}\n" for line in run) + "    S_ENDPGM 0\n"
        for i, run in enumerate(runs)
    )
    module = "--- |\n  define amdgpu_kernel void @runs() { ret void }\n...\n"
    function = (
        f"---\nname: runs\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n{blocks}...\n"
    )
    flags = [flag.replace("-triple", "-mtriple") for flag in config.flags]
    passes = ["-start-before=post-RA-hazard-rec", "-amdgpu-enable-delay-alu=0"]
    done = subprocess.run(
        ["llc-22", "-disable-symbolication", *flags, *passes, "-x", "mir", "-o", "-"],
        input=module + function,
        capture_output=True,
        text=True,
    )
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    code = re.findall(r"^\t([a-z][^;\n]*)", done.stdout.partition(".Lfunc_end")[0], re.M)
    return [run.strip().splitlines() for run in "\n".join(code).split("s_endpgm")[:-1]]
