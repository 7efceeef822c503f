"""logstore: a year of tiny files, the bytes that questions read, and ten times the rows."""

import gzip
import os
import re
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from process import (Command, Cost, Failure, best_seconds, command, first_stage_messages,
                     output_of, run, run_watched)
from report import Bar, Row, show_seconds, size_row, verdict
from workspace import Workspace

TINY_FILES = 93_000
TINY_ROWS = 12
STORE = Path("store")
# As patterns for the date in a line, and as options.
DAY = ("2026-10-20", ("--since", "2026-10-20", "--until", "2026-10-21"))
WEEK = ("2026-10-2[0-6]", ("--since", "2026-10-20", "--until", "2026-10-27"))


def _time_row(work: str, ours: float, peer: float, most: float) -> Row:
    """The ratio is our share of the peer's time."""
    return {"work": work, "ours": show_seconds(ours), "peer": show_seconds(peer),
            **Bar(most, at_most=True).judge(ours / peer)}


def _count_row(work: str, count: int, most: int) -> Row:
    return {"work": work, "ours": f"{count:,}", "target": verdict(f"<= {most}", count <= most)}


def _figure(question: Command, name: str) -> int:
    said = first_stage_messages(question, "--stats")
    found = re.search(rf"^{name}=(\d+)$", said, re.MULTILINE)
    if found is None:
        raise Failure(f"no {name} from {question}\n{said}")
    return int(found[1])


def _require_rows(space: Workspace, rows: int) -> None:
    found = int(output_of(space.logcol("colcount", "--rows", STORE)))
    if found != rows:
        raise Failure(f"the store has {found} rows, not {rows}")


def _fill(space: Workspace, logs: Path, rows: int) -> Cost:
    """Leaves the store behind. It syncs its files, so no other writing may be under way."""
    costs = []
    for _ in range(space.runs):
        shutil.rmtree(STORE, ignore_errors=True)
        os.sync()
        costs.append(run_watched(space.logcol("logstore", "add", STORE, logs)))
    _require_rows(space, rows)
    return min(costs, key=lambda cost: cost.seconds)


def _write_tiny_files(space: Workspace, folder: Path, count: int) -> None:
    """Named as CloudFront names them, by the hour of their requests."""
    log = space.cached(f"year-{count}-{space.seed}.log", command(
        space.programs / "loggen", "-f", "cloudfront", "-n", str(count * TINY_ROWS),
        "-s", str(space.seed), "--start", "2026-01-01T00:00:00Z", "--days", "365"))
    folder.mkdir()
    with open(log, "rb") as lines:
        header = b"".join(islice(lines, 2))
        for number in range(count):
            rows = b"".join(islice(lines, TINY_ROWS))
            hour = rows[:13].decode().replace("\t", "-")
            (folder / f"E1.{hour}.{number:08x}.gz").write_bytes(gzip.compress(header + rows, 6))


def _tiny_files(space: Workspace) -> Iterator[Row]:
    count, folder = min(TINY_FILES, space.rows // 50 + 1), Path("tiny")
    _write_tiny_files(space, folder, count)
    ours = _fill(space, folder, count * TINY_ROWS).seconds
    zcat = command("find", folder, "-type", "f", "-exec", "zcat", "{}", "+")
    yield _time_row(f"{count:,} tiny files; zcat", ours, best_seconds([zcat], space.runs)[0], 2)
    yield _count_row("  files made", sum(path.is_file() for path in STORE.rglob("*")), 800)
    again, find = best_seconds([space.logcol("logstore", "add", STORE, folder),
                                command("find", folder, "-size", "+1G")], space.runs)
    _require_rows(space, count * TINY_ROWS)
    yield _time_row("  a second run; find", again, find, 3)
    hour = space.logcol("colcount", "-k", "status", "--since", "2026-06-15T12:00:00Z",
                        "--until", "2026-06-15T13:00:00Z", STORE)
    yield _count_row("  files opened for an hour", _figure(hour, "files"), 3)


def _bytes_read(space: Workspace) -> Iterator[Row]:
    log = space.generated_log("alb")
    shutil.rmtree(STORE)
    run(space.logcol("logstore", "add", STORE, log))
    for work, (dates, span), question, condition, test, bar in (
            ("5xx by URL for a day", DAY, ("colcount", "-k", "url"),
             "status >= 500", "", Bar(1 / 20, 1 / 68, at_most=True)),
            ("a customer's 5xx rows for a week", WEEK, ("colcat", "-c", "time,url,ip,agent"),
             "status >= 500 and (host ~ 'acme' or url ~ 'acme')", "&& $14 ~ /acme/",
             Bar(1 / 8, at_most=True))):
        lines = command("mawk", f"$2 ~ /^{dates}/", log)
        expected = output_of(lines | command("mawk", f"$9 >= 500 {test}") | command("wc", "-l"))
        found = output_of(space.logcol("colcount", "--rows", "-w", condition, *span, STORE))
        if found != expected:
            raise Failure(f"{work}: {int(found)} rows, and mawk finds {int(expected)}")
        gzipped = space.derived(log, f".{span[-1]}.gz", lines | command("gzip", "-6", "-n"))
        ours = space.logcol(question[0], *question[1:], "-w", condition, *span, STORE)
        yield size_row(f"{work}; gzip", _figure(ours, "bytes_read"), gzipped.stat().st_size, bar)


def _growth(space: Workspace) -> Iterator[Row]:
    few = max(space.rows * 2 // 5, 1)
    small, large = (_fill(space, space.generated_log("combined", rows), rows)
                    for rows in (few, 10 * few))
    yield _time_row(f"{10 * few:,} rows; {few:,}", large.seconds, small.seconds, 11)
    yield size_row("  peak memory", large.peak_bytes, small.peak_bytes, Bar(1.1, at_most=True))


def measure(space: Workspace) -> Iterator[Row]:
    yield from _tiny_files(space)
    yield from _bytes_read(space)
    yield from _growth(space)
