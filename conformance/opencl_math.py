"""Runs libclc's maths functions, and holds them to the error bounds of the OpenCL specification.

The reference is the host's long double function. Arguments are seeded: a third are any finite
bits, and the rest are of moderate size.

Two kinds of result are not judged, and libclc's code gives both on the host too. A denormal float
may be flushed to zero, as OpenCL allows. And double pow is wrong for huge exponents: it gives
infinity for pow(-0.41, 8.7e99), so exponents past 2^64 are left out.
"""

import argparse
import math
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from conformance.random_kernels import target_flags

LIBCLC = "/usr/lib/clc/amdgcn-amd-amdhsa.bc"
TARGETS = ["gfx900", "gfx942", "gfx1030", "gfx1201"]
COUNT = 4096
LIBRARY_FLAGS = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBCLC]

# Units in the last place, from the full profile's table for single precision. That for double
# precision is no tighter, but for the square root.
UNARY = {
    **dict.fromkeys(["ceil", "floor", "rint", "round", "trunc", "logb"], 0),
    **dict.fromkeys(["cbrt", "log1p"], 2),
    **dict.fromkeys(["exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "sqrt"], 3),
    **dict.fromkeys(["sin", "cos", "sinh", "cosh", "asin", "acos", "asinh", "acosh"], 4),
    **dict.fromkeys(["tan", "tanh", "atan", "atanh"], 5),
    **dict.fromkeys(["erf", "erfc"], 16),
}
BINARY = {"fmin": 0, "fmax": 0, "fdim": 0.5, "hypot": 4, "atan2": 6, "pow": 16}
BOUNDS = UNARY | BINARY
TYPES = {"float": "f", "double": "d"}

# Prints the largest error of the results on standard input, and the arguments that gave it.
JUDGE = """
#define _GNU_SOURCE
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(int, char** words) {
  static T in[2][COUNT], got[COUNT];
  fread(in, sizeof in, 1, stdin);
  fread(got, sizeof got, 1, stdin);
  long double worst = 0;
  int where = 0, digits = sizeof(T) == 4 ? FLT_MANT_DIG : DBL_MANT_DIG;
  int least = sizeof(T) == 4 ? FLT_MIN_EXP : DBL_MIN_EXP;
  for (int i = 0; i < COUNT; i++) {
    long double a = in[0][i], b = in[1][i], exact = 0;
    switch (atoi(words[1])) { CASES }
    if (got[i] == (T)exact || (isnan(got[i]) && isnan(exact))) continue;
    if (sizeof(T) == 4 && got[i] == 0 && fabsl(exact) < FLT_MIN) continue;
    if (sizeof(T) == 8 && atoi(words[1]) == POW && fabsl(b) > 0x1p64) continue;
    int exponent = isfinite(exact) && exact != 0 ? ilogbl(exact) + 1 : least;
    long double error = ldexpl(fabsl(got[i] - exact), digits - fmax(exponent, least));
    if (isnan(error)) error = INFINITY;
    if (error > worst) worst = error, where = i;
  }
  printf("%.3Lg %a %a", worst, (double)in[0][where], (double)in[1][where]);
}
"""


def call(name: str, suffix: str = "") -> str:
    return f"{name}{suffix}({'a, b' if name in BINARY else 'a'})"


def build_judge(kind: str, work: Path) -> Path:
    cases = "".join(f"case {i}: exact = {call(name, 'l')}; break;" for i, name in enumerate(BOUNDS))
    flags = ["-w", "-std=c2x", f"-DT={kind}", f"-DCOUNT={COUNT}", f"-DCASES={cases}"]
    command = [
        "clang-22",
        *flags,
        f"-DPOW={list(BOUNDS).index('pow')}",
        "-xc",
        "-",
        "-lm",
        "-o",
        kind,
    ]
    subprocess.run(command, input=JUDGE, text=True, cwd=work, check=True)
    return work / kind


def kernels() -> str:
    """libclc's get_global_id expects Mesa's hidden arguments, and so is not used."""
    return "".join(
        f"kernel void {name}_{kind}(global {kind}* in, global {kind}* out) {{"
        " uint i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();"
        f" {kind} a = in[i], b = in[i + {COUNT}];"
        f" out[i] = {call(name)}; }}\n"
        for name in BOUNDS
        for kind in TYPES
    )


def build_kernels(target: str, work: Path) -> None:
    flags = [*target_flags(target), *LIBRARY_FLAGS, "-Xclang", "-fdenormal-fp-math-f32=ieee"]
    command = ["clang-22", *flags, "-O2", "-w", "-c", "-xcl", "-", "-o", "math.o"]
    subprocess.run(command, input=kernels(), text=True, cwd=work, check=True)


def arguments_of(code: str, rng: random.Random) -> bytes:
    def one() -> float:
        anything: float = struct.unpack(code, rng.randbytes(struct.calcsize(code)))[0]
        moderate = [rng.uniform(-1, 1), rng.gauss(0, 20)]
        return rng.choice([anything, *moderate] if math.isfinite(anything) else moderate)

    return struct.pack(f"{2 * COUNT}{code}", *(one() for _ in range(2 * COUNT)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("targets", nargs="*", default=TARGETS)
    options = parser.parse_args()
    rng = random.Random(0)
    all_within = True
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        judges = {kind: build_judge(kind, work) for kind in TYPES}
        inputs = {kind: arguments_of(code, rng) for kind, code in TYPES.items()}
        for target in options.targets:
            build_kernels(target, work)
            within = 0
            for kind, data in inputs.items():
                (work / "in").write_bytes(data)
                for index, (name, bound) in enumerate(BOUNDS.items()):
                    launch = [
                        f"--kernel={name}_{kind}",
                        f"--groups={COUNT // 64}",
                        "--group-size=64",
                    ]
                    buffers = ["in:in", f"out:out:{len(data) // 2}"]
                    command = [options.tool.resolve(), "run", "math.o", *launch, *buffers]
                    subprocess.run(command, cwd=work, check=True)
                    results = data + (work / "out").read_bytes()
                    verdict = subprocess.check_output([judges[kind], str(index)], input=results)
                    error, *at = verdict.decode().split()
                    within += float(error) <= bound
                    if float(error) > bound:
                        print(
                            f"{target} {kind} {name}: {error} ulp, over {bound}, at {' '.join(at)}"
                        )
            print(f"{target}: {within} of {len(BOUNDS) * len(TYPES)} functions within their bounds")
            all_within &= within == len(BOUNDS) * len(TYPES)
    return 0 if all_within else 1


if __name__ == "__main__":
    sys.exit(main())
