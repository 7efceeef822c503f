"""Tables of results, with their targets."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from process import Cost, Failure

# Heading to cell. A table has the columns that its rows use, in this order.
Row = dict[str, str]
HEADINGS = ("work", "ours", "peer", "ratio", "less start-up", "our peak", "peer's peak",
            "peak ratio", "target", "goal", "peak goal", "note")
LEFT_ALIGNED = ("work", "target", "goal", "peak goal", "note")
FAILED = "FAILED"


@dataclass(frozen=True)
class Bar:
    """What a ratio must reach (the target), and what it should in the end (the goal)."""

    target: float | None = None
    goal: float | None = None
    at_most: bool = False

    def judge(self, ratio: float) -> Row:
        row = {"ratio": f"{ratio:.3f}" if self.at_most else f"{ratio:.2f}"}
        for heading, bound in (("target", self.target), ("goal", self.goal)):
            if bound is not None and self.at_most:
                row[heading] = verdict(f"<= {bound:g}", ratio <= bound)
            elif bound is not None:
                row[heading] = verdict(f">= {bound:g}", ratio >= bound)
        return row


def verdict(demand: str, is_met: bool) -> str:
    return f"{demand} {'met' if is_met else 'MISSED'}"


def show_seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def show_bytes(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 10e6 else f"{count / 1e3:,.0f} KB"


def speed_row(work: str, ours: Cost, peer: Cost, bar: Bar) -> Row:
    """The ratio says how many times as fast we are."""
    return {"work": work, "ours": show_seconds(ours.seconds), "peer": show_seconds(peer.seconds),
            "our peak": show_bytes(ours.peak_bytes), "peer's peak": show_bytes(peer.peak_bytes),
            **bar.judge(peer.seconds / ours.seconds)}


def half_the_memory(ours: Cost, peer: Cost) -> Row:
    judged = Bar(goal=0.5, at_most=True).judge(ours.peak_bytes / peer.peak_bytes)
    return {f"peak {heading}": cell for heading, cell in judged.items()}


def time_row(work: str, ours: float, peer: float, bar: Bar) -> Row:
    """The ratio is our share of the peer's time."""
    return {"work": work, "ours": show_seconds(ours), "peer": show_seconds(peer),
            **bar.judge(ours / peer)}


def size_row(work: str, our_bytes: int, peer_bytes: int, bar: Bar = Bar(at_most=True)) -> Row:
    """The ratio is our share of the peer's size."""
    return {"work": work, "ours": show_bytes(our_bytes), "peer": show_bytes(peer_bytes),
            **bar.judge(our_bytes / peer_bytes)}


def ceiling_row(work: str, our_bytes: int, limit_bytes: int) -> Row:
    return {"work": work, "ours": show_bytes(our_bytes),
            "target": verdict(f"< {show_bytes(limit_bytes)}", our_bytes < limit_bytes)}


def failed_row(work: str, cause: object) -> Row:
    print(f"bench.py: {cause}", file=sys.stderr, flush=True)
    return {"work": work, "note": FAILED}


def attempt(work: str, measure: Callable[[], Row]) -> Row:
    """So that one row's failure does not lose the rest of a long table."""
    try:
        return measure()
    except Failure as failure:
        return failed_row(work, failure)


def write_tsv(path: Path, tables: Mapping[str, Sequence[Row]]) -> None:
    lines: list[Sequence[str]] = [("section", *HEADINGS)]
    lines += [(section, *(row.get(heading, "").strip() for heading in HEADINGS))
              for section, rows in tables.items() for row in rows]
    path.write_text("".join("\t".join(line) + "\n" for line in lines), encoding="utf-8")


def print_table(rows: Sequence[Row]) -> None:
    headings = [heading for heading in HEADINGS if any(heading in row for row in rows)]
    lines = [{heading: heading for heading in headings}, *rows] if rows else []
    widths = {heading: max(len(line.get(heading, "")) for line in lines) for heading in headings}
    for line in lines:
        cells = (format(line.get(heading, ""), f"{'<' if heading in LEFT_ALIGNED else '>'}{width}")
                 for heading, width in widths.items())
        print("  ".join(cells).rstrip())
