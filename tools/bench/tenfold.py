#!/usr/bin/env python3
"""Shows how the cost of compiling grows: compiles programs of size N and 10 N, and prints their time and peak memory.

A time is the least processor time of seven runs, less that of the same program at size 1. So a ratio near 10 is linear.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

LEVELS = ("-Onone", "-O")
RUNS = 7

# A value that the optimizer cannot know.
SEED = "let seed = CommandLine.arguments.count"


def lines(parts: Iterable[str]) -> str:
    return "\n".join(parts)


def functions(size: int) -> str:
    """Each is called from the one halfway before it, so that no body grows with the module."""

    def function(i: int) -> str:
        calls = "".join(f" &+ f{callee}(x)" for callee in (2 * i + 1, 2 * i + 2) if callee < size)
        return f"func f{i}(_ x: Int) -> Int {{ var s = x; for k in 0..<x {{ s = s &* {i + 2} &+ k }}; return s{calls} }}"

    return f"{lines(map(function, range(size)))}\n{SEED}\nprint(f0(seed))\n"


def blocks(size: int) -> str:
    body = lines(f"  if s % {i + 2} == 1 {{ s = s &* 3 &+ {i} }} else {{ t = t &+ s }}" for i in range(size))
    return f"func f(_ x: Int) -> Int {{\n  var s = x, t = 0\n{body}\n  return s &+ t\n}}\n{SEED}\nprint(f(seed))\n"


def loops(size: int) -> str:
    body = lines(f"  for i in 0..<a.count {{ a[i] += x * {i}.5 }}" for i in range(size))
    head = "func f(_ a: inout [Double], _ x: Double) {"
    return f"{head}\n{body}\n}}\n{SEED}\nvar a = [1.0, 2.0]\nf(&a, Double(seed))\nprint(a)\n"


def statements(size: int) -> str:
    body = lines(f"  let v{i + 1} = v{i} * 0.5 + a[{i % 3}]; a[{(i + 1) % 3}] = v{i + 1}" for i in range(size))
    head = "func f(_ v0: Double) -> [Double] {\n  var a = [v0, 1, 2]"
    return f"{head}\n{body}\n  return a\n}}\n{SEED}\nprint(f(Double(seed)))\n"


def differentiated_statements(size: int) -> str:
    body = lines(f"  y = y * x + {i}; if y > 1 {{ y = 1 / y }}" for i in range(size))
    function = f"func f(_ x: Double) -> Double {{\n  var y = x\n{body}\n  return y\n}}"
    return f"import _Differentiation\n{function}\n{SEED}\nprint(gradient(at: Double(seed), of: f))\n"


def differentiated_exits(size: int) -> str:
    body = lines(f"  y = y * x + {i}; if y > {i + 1}e9 {{ return y }}" for i in range(size))
    function = f"func f(_ x: Double) -> Double {{\n  var y = x\n{body}\n  return y\n}}"
    return f"import _Differentiation\n{function}\n{SEED}\nprint(gradient(at: Double(seed), of: f))\n"


def fields(size: int) -> str:
    declarations = lines(f"  var p{i} = {i}.5" for i in range(size))
    updates = lines(f"    p{i} += x" for i in range(size))
    struct = f"struct S: Equatable {{\n{declarations}\n  mutating func add(_ x: Double) {{\n{updates}\n  }}\n}}"
    return f"{struct}\n{SEED}\nvar s = S()\ns.add(Double(seed))\nprint(s == S(), s.p0)\n"


def elements(size: int) -> str:
    return f"let a = [{', '.join(f'{i}.5' for i in range(size))}]\nprint(a.reduce(0, +))\n"


def terms(size: int) -> str:
    choose = random.Random(0).choice
    rest = "".join(f" {choose('+-*/')} {choose(['x', 'y', '2', '0.5', '(x - 3)', '-y'])}" for _ in range(size))
    return f"func f(_ x: Double, _ y: Double) {{ let z = x{rest}; print(z) }}\n{SEED}\nf(Double(seed), 2)\n"


def depth(size: int) -> str:
    chain = lines(f"func f{i + 1}(_ x: Double) -> Double {{ f{i}(x * 0.5) * x + {i} }}" for i in range(size))
    leaf = "func f0(_ x: Double) -> Double { x * x }"
    return f"import _Differentiation\n{leaf}\n{chain}\n{SEED}\nprint(gradient(at: Double(seed), of: f{size}))\n"


# What grows, N, and the program of a size.
SHAPES: dict[str, tuple[int, Callable[[int], str]]] = {
    "functions": (300, functions),
    "blocks": (300, blocks),
    "loops": (100, loops),
    "statements": (300, statements),
    "differentiated-statements": (200, differentiated_statements),
    "differentiated-exits": (200, differentiated_exits),
    "fields": (200, fields),
    "elements": (2000, elements),
    "terms": (400, terms),
    "depth": (200, depth),
}


@dataclass(order=True)
class Cost:
    seconds: float
    mebibytes: float


def measure(adc: str, level: str, source: Path) -> Cost:
    with subprocess.Popen([adc, "compile", level, "-c", source, "-o", source.with_suffix(".o")]) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{source.name} did not compile at {level}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def report(adc: str, name: str, folder: Path) -> None:
    size, generate = SHAPES[name]
    sources = {count: folder / f"{name}-{count}.swift" for count in (1, size, 10 * size)}
    for count, source in sources.items():
        source.write_text(generate(count))
    for level in LEVELS:
        # The sizes take turns, so that a slow spell of the machine does not fall on one of them.
        rounds = [[measure(adc, level, source) for source in sources.values()] for _ in range(RUNS)]
        base, small, large = map(min, zip(*rounds))
        first, second = max(small.seconds - base.seconds, 0.001), large.seconds - base.seconds
        times = f"{first:.3f} | {second:.3f} | {second / first:.1f}"
        print(f"| {name} | {size} | {level} | {times} | {small.mebibytes:.0f} | {large.mebibytes:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("adc", help="the compiler to measure")
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"by default all: {', '.join(SHAPES)}")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="an existing folder to leave the programs in")
    options = parser.parse_args()
    if unknown := [name for name in options.shapes if name not in SHAPES]:
        parser.error(f"unknown shape {unknown[0]}")
    print("| Shape | N | Level | N, s | 10 N, s | Ratio | N, MiB | 10 N, MiB |")
    print("| --- | ---: | --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.shapes or SHAPES:
            report(options.adc, name, options.keep or Path(scratch))


if __name__ == "__main__":
    main()
