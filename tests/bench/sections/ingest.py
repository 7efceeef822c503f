"""logsplit against DuckDB writing Parquet with zstd, and logjoin against zcat."""

from collections.abc import Iterator
from pathlib import Path

import duck
from answers import EXACT
from contest import race, require_agreement
from process import command, run
from report import Bar, Row, ceiling_row, show_bytes, size_row, speed_row
from workspace import Workspace

# Each needs a reader in duck.READERS. Those with wide lines get the rows divided by so much.
FORMATS = {"combined": 1, "alb": 4, "cloudfront": 4, "json": 4}
PACKED = Path("ingest.col.gz")
PARQUET = Path("ingest.parquet")


def _require_same_facts(space: Workspace, work: str) -> None:
    aggregates = "count,sum:bytes,min:second(time),max:second(time)"
    # CloudFront logs a status of 000, which logcol keeps as it is spelled.
    sql = f"""SELECT status, method, count(*), sum(bytes), min(time), max(time)
              FROM '{PARQUET}' WHERE status > 0 GROUP BY ALL ORDER BY 1, 2"""
    ours = space.logcol("colgroup", "-k", "status,method", "-a", aggregates, "-w", "status > 0",
                        PACKED)
    require_agreement(work, ours, duck.answer(sql), EXACT)


def _split(space: Workspace, log_format: str, kind: str, log: Path, bar: Bar) -> Iterator[Row]:
    work = f"{log_format}, {kind}"
    ours = space.logcol("logsplit", "-o", PACKED, log)
    peer = duck.convert(log_format, log, PARQUET, "zstd", in_order=False)
    run(ours)
    run(peer)
    _require_same_facts(space, work)
    our_cost, peer_cost = race(ours, [peer], space.runs)
    yield speed_row(f"{work}, {show_bytes(log.stat().st_size)}", our_cost, peer_cost, bar)
    yield {**size_row("", our_cost.peak_bytes, peer_cost.peak_bytes, Bar(goal=0.5, at_most=True)),
           **ceiling_row("  peak memory", our_cost.peak_bytes, 300_000_000)}


def measure(space: Workspace) -> Iterator[Row]:
    for log_format, divisor in FORMATS.items():
        log = space.generated_log(log_format, space.rows // divisor)
        gzipped = space.gzipped(log)
        if log.stat().st_size < 1e9:
            print("the targets are for logs of 1 GB or more, and this one is smaller")
        yield from _split(space, log_format, "plain", log, Bar(2, 4))
        yield from _split(space, log_format, "gzipped", gzipped, Bar(2, 3))
        parquet = duck.parquet_of(space, log_format, log, "zstd")
        yield size_row(f"{log_format}, size", PACKED.stat().st_size, parquet.stat().st_size,
                       Bar(1, at_most=True))
        join = space.logcol("logjoin", PACKED)
        run(join | command("cmp", "-", log))
        costs = race(join, [command("zcat", gzipped)], space.runs)
        yield speed_row(f"{log_format}, logjoin", *costs, Bar(goal=1))
