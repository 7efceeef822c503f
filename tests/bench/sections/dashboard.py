"""logsplit | logreport against GoAccess writing its HTML report, with equal hits and bytes."""

import base64
import gzip
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from answers import EXACT
from contest import race
from process import Failure, command, output_of, warm
from report import Bar, Row, attempt, ceiling_row, show_bytes, speed_row
from workspace import THREADS, Workspace

MOST_ROWS = 1_000_000
# GoAccess cuts a longer line into pieces, and rejects those.
LONGEST_LINE = 4094
OUR_PAGE = Path("ours.html")
PEER_PAGE = Path("peer.html")


def prepare(space: Workspace) -> dict[str, Path]:
    short_lines = f"length <= {LONGEST_LINE}"
    logs = {name: space.derived(log, ".short", command("mawk", short_lines, log))
            for name, log in space.real_logs().items() if name == "blog.log"}
    rows = min(space.rows, MOST_ROWS)
    return {**logs, f"{rows:,} generated rows": space.generated_log("combined", rows)}


def _found(pattern: str, page: Path) -> str:
    match = re.search(pattern, page.read_text(errors="replace"))
    if match is None:
        raise Failure(f"{page} has no {pattern}")
    return match[1]


def _our_totals() -> list[bytes]:
    data = _found(r'<script id="data".*\n(.*)', OUR_PAGE)
    total = json.loads(data if data[0] == "{" else gzip.decompress(base64.b64decode(data)))["total"]
    return [b"%d\n" % total["rows"][0][total["columns"].index(name)] for name in ("hits", "bytes")]


def _peer_totals() -> list[bytes]:
    return [_found(rf'"{name}": *(\d+)', PEER_PAGE).encode() + b"\n"
            for name in ("valid_requests", "bandwidth")]


def _row(space: Workspace, name: str, log: Path) -> Row:
    usage = subprocess.run(command("goaccess", "--help").stages[0], capture_output=True,
                           check=False).stdout
    jobs = [f"--jobs={THREADS}"] if b"--jobs" in usage else []
    ours = space.logcol("logsplit", log) | space.logcol("logreport", "-o", OUR_PAGE)
    peer = command("goaccess", log, "--no-global-config", "--log-format=COMBINED", "--no-progress",
                   *jobs, "-o", PEER_PAGE)
    warm(log)
    costs = race(ours, [peer], space.runs)
    EXACT.require_lines(f"{name}, hits and bytes", _our_totals(), _peer_totals())
    return {**speed_row(name, *costs, Bar(20)),
            "note": f"pages of {show_bytes(OUR_PAGE.stat().st_size)} and "
                    f"{show_bytes(PEER_PAGE.stat().st_size)}"
                    + ("" if jobs else "; this GoAccess has no --jobs")}


def measure(space: Workspace) -> Iterator[Row]:
    for name, log in prepare(space).items():
        yield attempt(name, lambda: _row(space, name, log))
    year = command(space.programs / "loggen", "-f", "cloudfront", "--days", "366",
                   "-n", str(min(space.rows, MOST_ROWS)))
    page = output_of(year | space.logcol("logsplit") | space.logcol("logreport"))
    yield ceiling_row("the page for a year of CloudFront", len(page), 1_000_000)
