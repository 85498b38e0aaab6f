#!/usr/bin/env python3
"""Times variants of the workloads against the gradients of the workloads as they are."""

import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

sys.dont_write_bytecode = True

from measure import Command, Failure, run, time_per_repetition

WORKLOADS = Path(__file__).resolve().parent / "workloads"


@dataclass
class Variant:
    title: str
    workload: str
    old: str
    new: str
    has_same_output: bool


VARIANTS = (
    Variant(
        "`heat` with plain element assignment",
        "heat",
        "next.update(at: i, with: u[i] + rate * curvature)",
        "next[i] = u[i] + rate * curvature",
        has_same_output=True,
    ),
    Variant(
        "A Hessian-vector product of `logsumexp`",
        "logsumexp",
        "valueWithGradient(at: x, of: logSumExp)",
        "(0.0, [Double].TangentVector(hessianVectorProduct(at: x, along: x, of: logSumExp)))",
        has_same_output=False,
    ),
)


def build(adc: str, source: str, program: Path) -> Command:
    program.with_suffix(".swift").write_text(source, encoding="utf-8")
    run([adc, "compile", "-O", str(program.with_suffix(".swift")), "-o", str(program)])
    return [str(program), "gradient"]


def row(adc: str, variant: Variant, scratch: Path) -> str:
    source = (WORKLOADS / f"{variant.workload}.swift").read_text(encoding="utf-8")
    if variant.old not in source:
        raise Failure(f"{variant.workload} no longer has {variant.old!r}")
    sources = {"original": source, "variant": source.replace(variant.old, variant.new)}
    commands = {name: build(adc, text, scratch / name) for name, text in sources.items()}
    outputs = ([f"{float(number):.9e}" for number in run([*command, "2"])[1].split()] for command in commands.values())
    if variant.has_same_output and next(outputs) != next(outputs):
        raise Failure(f"the variant of {variant.workload} has other checksums")
    original, changed = time_per_repetition(commands).values()
    return f"| {variant.title} | {changed * 1e6:.1f} | {original * 1e6:.1f} | {changed / original:.2f} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adc", help="the adc to measure")
    adc = parser.parse_args().adc
    print("| Variant | Its time, µs | The workload's gradient, µs | Ratio |\n| --- | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            print("\n".join(row(adc, variant, Path(scratch)) for variant in VARIANTS))
        except Failure as failure:
            print(f"FAILED: {failure}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
