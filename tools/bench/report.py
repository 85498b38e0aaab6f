"""Presents the figures as a Markdown table and as an SVG chart."""

import math

from measure import Figures

COLUMNS = (
    ("C gradient, µs", "c", "gradient_s", 1e6),
    ("adc gradient, µs", "adc", "gradient_s", 1e6),
    ("Gradient, adc/C", "adc/c", "gradient", 1),
    ("Gradient, swiftc/C", "swiftc/c", "gradient", 1),
    ("Primal, adc/C", "adc/c", "primal", 1),
    ("Primal, adc/swiftc", "adc/swiftc", "primal", 1),
    ("adc compile, s", "adc", "compile_s", 1),
    ("swiftc compile, s", "swiftc", "compile_s", 1),
    ("adc peak, MiB", "adc", "peak_rss_kib", 1 / 1024),
    ("swiftc peak, MiB", "swiftc", "peak_rss_kib", 1 / 1024),
)
SERIES = (("adc/c", "adc", "#2a6fdb"), ("swiftc/c", "swiftc -O", "#e8833a"))
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 760, 100, 80, 64, 14, 12


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def table(rows: dict[str, Figures]) -> str:
    """Has a row for each workload, and a column for each quantity that was measured."""
    columns = [column for column in COLUMNS if column[1] in rows["geomean"]]
    lines = [["Workload", *(column[0] for column in columns)], ["---", *("---:" for _ in columns)]]
    for name, figures in rows.items():
        lines.append([name, *(number(figures[who][key] * scale) for _, who, key, scale in columns)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{content}</text>'


def rectangle(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def chart(rows: dict[str, Figures]) -> str:
    """Draws each gradient's time over that of the C, on a logarithmic axis."""
    series = [entry for entry in SERIES if entry[0] in rows["geomean"]]
    ratios = [figures[key]["gradient"] for figures in rows.values() for key, _, _ in series]
    low, high = math.log10(min(0.5, *ratios) / 1.2), math.log10(max(10, *ratios))
    group = len(series) * BAR + GAP
    bottom = TOP + len(rows) * group

    def position(ratio: float) -> float:
        return LEFT + (math.log10(ratio) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    parts = [rectangle(0, 0, WIDTH, bottom + 30, "white")]
    parts.append(text(LEFT, 22, "Time of one gradient over that of hand-written C (shorter is better)"))
    for index, (_, label, colour) in enumerate(series):
        parts += [rectangle(LEFT + 70 * index, 34, 12, 12, colour), text(LEFT + 70 * index + 17, 44, label)]
    for power in range(math.floor(high) + 1):
        x = position(10**power)
        parts.append(rectangle(x, TOP - 6, 1, bottom - TOP, "#ccc" if power else "#333"))
        parts.append(text(x, bottom + 12, f"{10**power:,}×", "middle"))
    for row, (name, figures) in enumerate(rows.items()):
        parts.append(text(LEFT - 8, TOP + row * group + len(series) * BAR / 2 + 4, name, "end"))
        for index, (key, _, colour) in enumerate(series):
            ratio, y = figures[key]["gradient"], TOP + row * group + index * BAR
            parts.append(rectangle(LEFT, y, position(ratio) - LEFT, BAR - 2, colour))
            parts.append(text(position(ratio) + 5, y + 10, f"{number(ratio)}×"))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}" '
        'font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
