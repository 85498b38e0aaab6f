#!/usr/bin/env python3
"""Times the type checker on one expression that mixes literals, variables and operators, at growing lengths.

Usage: long_expression.py PATH_TO_ADC
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LENGTHS = (200, 400, 800)
RUNS = 5


def program(terms: int) -> str:
    choices = random.Random(terms)
    operands = [choices.choice(["x", "y", "2", "0.5", "(x - 3)", "-y"]) for _ in range(terms)]
    expression = operands[0] + "".join(f" {choices.choice('+-*/')} {operand}" for operand in operands[1:])
    return f"func f(_ x: Double, _ y: Double) {{ let z = x + {expression}; print(z) }}\n"


def seconds(adc: str, source: Path, terms: int) -> float:
    source.write_text(program(terms))
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run([adc, "compile", "-typecheck", str(source)], check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "expression.swift")
        startup = seconds(sys.argv[1], source, 1)
        for terms in LENGTHS:
            print(f"{terms} terms: {1000 * (seconds(sys.argv[1], source, terms) - startup):.1f} ms")


if __name__ == "__main__":
    main()
