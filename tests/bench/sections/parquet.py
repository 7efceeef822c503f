"""logsplit | colparquet against DuckDB writing Parquet with zstd from the same log."""

from collections.abc import Iterator
from pathlib import Path

import duck
from answers import EXACT
from contest import race, require_agreement
from process import Command, warm
from report import Bar, Row, attempt, show_bytes, size_row, speed_row
from workspace import WIDE_FORMATS, Workspace

OURS = Path("ours.parquet")


def prepare(space: Workspace) -> dict[str, tuple[Path, Path]]:
    """The log of each format, and DuckDB's smaller file, which has the rows in order."""
    logs = {name: space.generated_log(name) for name in ("combined", *WIDE_FORMATS)}
    return {name: (log, duck.parquet_of(space, name, log, "zstd")) for name, log in logs.items()}


def _facts(parquet: Path) -> Command:
    return duck.answer(f"""SELECT status, method, count(*), sum(bytes), epoch_ms(min(time)),
        epoch_ms(max(time)) FROM '{parquet}' GROUP BY ALL ORDER BY 1, 2""")


def _convert(space: Workspace, log_format: str, log: Path) -> Row:
    ours = space.logcol("logsplit", log) | space.logcol("colparquet", "-o", OURS)
    warm(log)
    result = race(ours.making(OURS), [duck.ingest(log_format, log)], space.runs)
    require_agreement(log_format, _facts(OURS), _facts(duck.ingested(log)), EXACT)
    return {**speed_row(log_format, *result, Bar(2)), "note": show_bytes(log.stat().st_size)}


def measure(space: Workspace) -> Iterator[Row]:
    for name, (log, smallest) in prepare(space).items():
        OURS.unlink(missing_ok=True)
        yield attempt(name, lambda: _convert(space, name, log))
        yield attempt(f"{name}, size", lambda: size_row(
            f"{name}, size", OURS.stat().st_size, smallest.stat().st_size, Bar(1, at_most=True)))
