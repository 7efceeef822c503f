"""A month's answer from daily rollups, against one pass over the month's rows."""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from contest import duel
from process import command, run, warm
from report import Bar, Row, attempt, show_bytes, speed_row
from workspace import Workspace

DAYS = [date(2026, 9, 1) + timedelta(days) for days in range(30)]
# Keys besides the time, and aggregates. The last two have no target: their rollups keep each
# day's distinct values or routes, and so are not much smaller than the rows.
QUESTIONS = (
    ("status", "count,pct,sum:bytes,mean:bytes", Bar(10)),
    ("class(status)", "count,sum:bytes,approx:ip,approx:url", Bar(10)),
    ("class(status)", "count,sum:bytes,distinct:ip,p99:bytes", Bar()),
    ("route(url)", "count,sum:bytes", Bar()),
)


def prepare(space: Workspace) -> Path:
    loggen = command(space.programs / "loggen", "-n", str(space.rows), "-s", str(space.seed),
                     "--start", f"{DAYS[0]}T00:00:00Z", "--days", str(len(DAYS)))
    return space.cached(f"month-{space.rows}-{space.seed}.log", loggen)


def _row(space: Workspace, rows: Path, keys: str, aggregates: str, bar: Bar) -> Row:
    work, folder = f"-k {keys} -a {aggregates}", Path("rollups")
    folder.mkdir(exist_ok=True)
    daily = [folder / f"{day}.gz" for day in DAYS]
    for day, path in zip(DAYS, daily):
        run(space.logcol("colgroup", "--partial", "-k", f"day(time),{keys}", "-a", aggregates,
                         "--since", str(day), "--until", str(day + timedelta(1)), "-o", path, rows))
    warm(rows, folder)
    question = ("-k", f"month(time),{keys}", "-a", aggregates)
    costs = duel(work, space.logcol("colgroup", "--merge", *question, *daily),
                 [space.logcol("colgroup", *question, rows)], space.runs)
    size = sum(path.stat().st_size for path in daily)
    return {**speed_row(work, *costs, bar), "note": f"{show_bytes(size)} of rollups"}


def measure(space: Workspace) -> Iterator[Row]:
    rows = space.packed(prepare(space))
    for keys, aggregates, bar in QUESTIONS:
        yield attempt(aggregates, lambda: _row(space, rows, keys, aggregates, bar))
