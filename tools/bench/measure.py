"""Builds a workload with each compiler, checks that the results agree, and times them."""

import hashlib
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path

CACHE = Path(tempfile.gettempdir()) / f"adc-bench-{os.getuid()}"
GCC = ["gcc", "-O3", "-march=native"]
MODES = ("primal", "gradient")
CHECK_REPS, TOLERANCE, RUN_SECONDS, ROUNDS, TIMEOUT_SECONDS = 2, 1e-9, 0.2, 3, 300
# A child's peak RSS starts at its parent's, so the parent has to be smaller than Python.
PEAK_RSS = """#include <stdio.h>\n#include <sys/resource.h>\n#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
    int status; struct rusage usage;
    if (!fork()) { execvp(argv[1], argv + 1); _exit(127); }
    return wait4(-1, &status, 0, &usage) < 0 || status || printf("%ld", usage.ru_maxrss) < 0;
}"""

Command = list[str]
Figures = dict[str, dict[str, float]]  # contender or ratio -> quantity -> value


class Failure(Exception):
    """A workload that did not build, did not run or gave the wrong answer."""


def run(command: Command) -> tuple[float, str]:
    """Returns the wall time and the output of a command that has to succeed."""
    start = time.perf_counter()
    try:
        done = subprocess.run(command, capture_output=True, timeout=TIMEOUT_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    seconds = time.perf_counter() - start
    if done.returncode:
        detail = done.stderr.decode(errors="replace").strip()[:300]
        raise Failure(f"{' '.join(command)}: status {done.returncode}: {detail}")
    return seconds, done.stdout.decode(errors="replace")


def build_cached(compiler: Command, source: Path, *libraries: str) -> tuple[str, float]:
    """Returns an executable and the time it took to compile, when it was compiled."""
    key = hashlib.sha256(repr((compiler, libraries, source.read_bytes())).encode()).hexdigest()
    program, stamp = CACHE / key, CACHE / f"{key}.seconds"
    if not (program.exists() and stamp.exists()):
        stamp.write_text(str(run([*compiler, str(source), "-o", str(program), *libraries])[0]))
    return str(program), float(stamp.read_text())


def output(who: str, command: Command) -> str:
    """Returns a command's output. That of a cached build is cached too: swiftc's can be slow."""
    saved = CACHE / f"{hashlib.sha256(repr(command).encode()).hexdigest()}.output"
    if who != "adc" and not saved.exists():
        saved.write_text(run(command)[1])
    return run(command)[1] if who == "adc" else saved.read_text()


def check(programs: dict[str, Command]) -> None:
    """Holds every program's checksums against those of the C."""
    for count, mode in enumerate(MODES, 1):
        lines = {who: output(who, [*cmd, mode, str(CHECK_REPS)]) for who, cmd in programs.items()}
        for who, line in lines.items():
            try:
                pairs = zip(map(float, line.split()), map(float, lines["c"].split()), strict=True)
                agree = [abs(got - want) <= TOLERANCE * abs(want) < math.inf for got, want in pairs]
            except ValueError:
                agree = []
            if agree != [True] * count:
                raise Failure(f"{mode} checksum: {who} gave {line[:80]!r}, c gave {lines['c']!r}")


def calibrate(command: Command) -> int:
    """Returns the number of repetitions that take about RUN_SECONDS."""
    startup = min(run([*command, "0"])[0] for _ in range(2))
    for reps in (4**power for power in range(14)):
        seconds = run([*command, str(reps)])[0] - startup
        if RUN_SECONDS / 8 < seconds < RUN_SECONDS:  # Once more, in case that was a hiccup.
            seconds = min(seconds, run([*command, str(reps)])[0] - startup)
        if seconds > RUN_SECONDS / 8:
            return max(1, round(reps * RUN_SECONDS / seconds))
    raise Failure(f"{' '.join(command)}: the time does not grow with REPS")


def time_per_repetition(commands: dict[str, Command]) -> dict[str, float]:
    """Takes the best of ROUNDS runs, in turns, less the best run with no repetitions."""
    reps = {who: calibrate(command) for who, command in commands.items()}
    empty, full = dict.fromkeys(commands, math.inf), dict.fromkeys(commands, math.inf)
    for _ in range(ROUNDS):
        for who, command in commands.items():
            empty[who] = min(empty[who], run([*command, "0"])[0])
            full[who] = min(full[who], run([*command, str(reps[who])])[0])
    if any(full[who] <= empty[who] for who in commands):
        raise Failure("the machine is too noisy to measure on")
    return {who: (full[who] - empty[who]) / reps[who] for who in commands}


def measure(swift: Path, adc: str, swift_prefix: Command | None, scratch: Path) -> Figures:
    """Measures one workload. `swift_prefix` starts swiftc and its programs; None leaves them out."""
    builds = {"c": build_cached(GCC, swift.with_suffix(".c"), "-lm")}
    if swift_prefix is not None:
        builds["swiftc"] = build_cached([*swift_prefix, "swiftc", "-O"], swift)
    out = str(scratch / swift.stem)
    builds["adc"] = out, run([adc, "compile", "-O", str(swift), "-o", out])[0]
    programs = {who: [program] for who, (program, _) in builds.items()}
    if swift_prefix:
        programs["swiftc"][:0] = swift_prefix
    check(programs)
    primal, gradient = (
        time_per_repetition({who: [*cmd, mode] for who, cmd in programs.items()}) for mode in MODES
    )
    (scratch / "peak.c").write_text(PEAK_RSS)
    peak, _ = build_cached(GCC, scratch / "peak.c")
    figures = {
        who: {
            "primal_s": primal[who],
            "gradient_s": gradient[who],
            "gradient_over_primal": gradient[who] / primal[who],
            "compile_s": builds[who][1],
            "peak_rss_kib": float(output(who, [peak, *command, "gradient", "1"]).split()[-1]),
        }
        for who, command in programs.items()
    }
    for a, b in (("swiftc", "c"), ("adc", "swiftc"), ("adc", "c")):
        if a in programs and b in programs:
            figures[f"{a}/{b}"] = {
                key.removesuffix("_s"): figures[a][key] / figures[b][key]
                for key in ("primal_s", "gradient_s", "compile_s")
            }
    return figures
