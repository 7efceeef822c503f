"""logsplit against DuckDB writing Parquet with zstd, and logjoin against zcat."""

from collections.abc import Iterator
from pathlib import Path

import duck
from answers import EXACT
from contest import duel, race, require_agreement
from process import command, warm
from report import Bar, Row, attempt, half_the_memory, show_bytes, size_row, speed_row
from workspace import WIDE_FORMATS, Workspace


def prepare(space: Workspace) -> dict[str, tuple[Path, Path, Path]]:
    """The log of each format, gzipped too, and as Parquet. The one that others read is last."""
    logs = {name: space.generated_log(name) for name in (*WIDE_FORMATS, "combined")}
    return {name: (log, space.gzipped(log), duck.parquet_of(space, name, log, "zstd"))
            for name, log in logs.items()}


def _require_same_facts(space: Workspace, work: str, log: Path) -> None:
    aggregates = "count,sum:bytes,min:second(time),max:second(time)"
    # CloudFront logs a status of 000, which logcol keeps as it is spelled.
    sql = f"""SELECT status, method, count(*), sum(bytes), min(time), max(time)
              FROM {duck.literal(duck.ingested(log))}
              WHERE status > 0 GROUP BY ALL ORDER BY 1, 2"""
    ours = space.logcol("colgroup", "-k", "status,method", "-a", aggregates, "-w", "status > 0",
                        space.packed(log))
    require_agreement(work, ours, duck.answer(sql), EXACT)


def _split(space: Workspace, work: str, log_format: str, log: Path, goal: float) -> Row:
    warm(log)
    result = race(space.packing(log), [duck.ingest(log_format, log)], space.runs)
    _require_same_facts(space, work, log)
    return {**speed_row(work, *result, Bar(goal=goal)), **half_the_memory(*result),
            "note": show_bytes(log.stat().st_size)}


def _join(space: Workspace, work: str, log: Path) -> Row:
    ours = space.fingerprinted(space.logcol("logjoin", space.packed(log)))
    peer = space.fingerprinted(command("zcat", space.gzipped(log)))
    return speed_row(work, *duel(work, ours, [peer], space.runs), Bar(goal=1))


def measure(space: Workspace) -> Iterator[Row]:
    for name, (log, gzipped, parquet) in prepare(space).items():
        for work, source, goal in ((f"{name}, plain", log, 4), (f"{name}, gzipped", gzipped, 3)):
            yield attempt(work, lambda: _split(space, work, name, source, goal))
        yield size_row(f"{name}, size", space.packed(log).stat().st_size, parquet.stat().st_size,
                       Bar(1, at_most=True))
        work = f"{name}, logjoin"
        yield attempt(work, lambda: _join(space, work, log))
