"""logstore: a year of tiny files, the bytes that questions read, and ten times the rows."""

import gzip
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from contest import costs
from process import (Command, Cost, Failure, best_seconds, command, first_stage_messages,
                     output_of, warm)
from report import Bar, Row, size_row, time_row, verdict
from workspace import Workspace

TINY_FILES = 93_000
TINY_ROWS = 12
SINCE = "2026-10-20"


@dataclass(frozen=True)
class Lookup:
    """A question about the ALB log. Its days and its condition are also given for awk."""

    name: str
    argv: tuple[str, ...]
    until: str
    dates: str
    condition: str
    awk: str
    bar: Bar


LOOKUPS = (
    Lookup("5xx by URL for a day", ("colcount", "-k", "url"), "2026-10-21", SINCE,
           "status >= 500", "$9 >= 500", Bar(1 / 20, 1 / 68, at_most=True)),
    Lookup("a customer's 5xx rows for a week", ("colcat", "-c", "time,url,ip,agent"),
           "2026-10-27", "2026-10-2[0-6]", "status >= 500 and (host ~ 'acme' or url ~ 'acme')",
           "$9 >= 500 && $14 ~ /acme/", Bar(1 / 8, at_most=True)),
)


def _count_row(work: str, count: int, most: int) -> Row:
    return {"work": work, "ours": f"{count:,}", "target": verdict(f"<= {most}", count <= most)}


def _figure(question: Command, name: str) -> int:
    said = first_stage_messages(question, "--stats")
    found = re.search(rf"^{name}=(\d+)$", said, re.MULTILINE)
    if found is None:
        raise Failure(f"no {name} from {question}\n{said}")
    return int(found[1])


def _require_rows(space: Workspace, store: Path, rows: int) -> None:
    found = int(output_of(space.logcol("colcount", "--rows", store)))
    if found != rows:
        raise Failure(f"the store has {found} rows, not {rows}")


def _fill(space: Workspace, logs: Path, rows: int) -> Cost:
    cost, = costs(space.storing(logs), [], space.runs)
    _require_rows(space, space.store(logs), rows)
    return cost


def _tiny_count(space: Workspace) -> int:
    return min(TINY_FILES, space.rows // 50 + 1)


def _tiny_folder(space: Workspace) -> Path:
    """Files named as CloudFront names them, by the hour of their requests."""
    count = _tiny_count(space)
    log = space.cached(f"year-{count}-{space.seed}.log", command(
        space.programs / "loggen", "-f", "cloudfront", "-n", str(count * TINY_ROWS),
        "-s", str(space.seed), "--start", "2026-01-01T00:00:00Z", "--days", "365"))
    folder, unfinished = log.with_suffix(".tiny"), Path("tiny")
    if folder.exists():
        return folder
    unfinished.mkdir()
    with open(log, "rb") as lines:
        header = b"".join(islice(lines, 2))
        for number in range(count):
            rows = b"".join(islice(lines, TINY_ROWS))
            hour = rows[:13].decode().replace("\t", "-")
            name = f"E1.{hour}.{number:08x}.gz"
            (unfinished / name).write_bytes(gzip.compress(header + rows, 6))
    return unfinished.rename(folder)


def _tiny_files(space: Workspace) -> Iterator[Row]:
    count, folder = _tiny_count(space), _tiny_folder(space)
    warm(folder)
    ours, store = _fill(space, folder, count * TINY_ROWS).seconds, space.store(folder)
    zcat, = best_seconds([command("find", folder, "-type", "f", "-exec", "zcat", "{}", "+")],
                         space.runs)
    yield time_row(f"{count:,} tiny files; zcat", ours, zcat, Bar(2, at_most=True))
    yield _count_row("  files made", sum(path.is_file() for path in store.rglob("*")), 800)
    again, find = best_seconds([space.logcol("logstore", "add", store, folder),
                                command("find", folder, "-size", "+1G")], space.runs)
    _require_rows(space, store, count * TINY_ROWS)
    yield time_row("  a second run; find", again, find, Bar(3, at_most=True))
    hour = space.logcol("colcount", "-k", "status", "--since", "2026-06-15T12:00:00Z",
                        "--until", "2026-06-15T13:00:00Z", store)
    yield _count_row("  files opened for an hour", _figure(hour, "files"), 3)


def _alb_days(space: Workspace, lookup: Lookup) -> tuple[Path, Path]:
    """The gzipped lines of its days, and the number of them that mawk finds for it."""
    log = space.generated_log("alb")
    lines = command("mawk", f"$2 ~ /^{lookup.dates}/", log)
    count = lines | command("mawk", lookup.awk) | command("wc", "-l")
    return (space.derived(log, f".{lookup.until}.gz", lines | command("gzip", "-6", "-n")),
            space.derived(log, f".{lookup.until}.count", count))


def _bytes_read(space: Workspace) -> Iterator[Row]:
    store = space.store(space.generated_log("alb"))
    for lookup in LOOKUPS:
        gzipped, count = _alb_days(space, lookup)
        rows = ("-w", lookup.condition, "--since", SINCE, "--until", lookup.until)
        found = int(output_of(space.logcol("colcount", "--rows", *rows, store)))
        expected = int(count.read_bytes())
        if found != expected:
            raise Failure(f"{lookup.name}: {found} rows, and mawk finds {expected}")
        read = _figure(space.logcol(*lookup.argv, *rows, store), "bytes_read")
        size = gzipped.stat().st_size
        yield {**size_row(f"{lookup.name}; gzip", read, size, lookup.bar),
               "note": f"1/{size / max(read, 1):.0f}"}


def _growth(space: Workspace) -> Iterator[Row]:
    few = space.rows // 10
    fills = []
    for rows in (few, space.rows):
        log = space.generated_log("combined", rows)
        warm(log)
        fills.append(_fill(space, log, rows))
    small, large = fills
    yield time_row(f"{space.rows:,} rows; {few:,}", large.seconds, small.seconds,
                   Bar(11, at_most=True))
    yield size_row("  peak memory", large.peak_bytes, small.peak_bytes, Bar(1.1, at_most=True))


def prepare(space: Workspace) -> None:
    _tiny_folder(space)
    for lookup in LOOKUPS:
        _alb_days(space, lookup)
    for rows in (space.rows // 10, space.rows):
        space.generated_log("combined", rows)


def measure(space: Workspace) -> Iterator[Row]:
    yield from _growth(space)
    yield from _bytes_read(space)
    yield from _tiny_files(space)
