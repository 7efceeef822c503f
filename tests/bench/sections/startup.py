"""Each program on ten lines. The peer is cat, which shows what any process costs."""

from collections.abc import Iterator

from process import best_seconds, command, run
from report import Row, show_seconds, verdict
from workspace import Workspace

LIMIT_SECONDS = 0.003
USES = (
    ("logsplit", "ten.log"),
    ("logjoin", "ten.col.gz"),
    ("coldict", "ten.dict.gz", "ten/url.gz"),
    ("colcount", "-k", "status", "ten.col.gz"),
    ("colsum", "-c", "bytes", "ten.col.gz"),
    ("colgroup", "-k", "status", "-a", "count,sum:bytes", "ten.col.gz"),
    ("colfilter", "status == 200", "ten.col.gz"),
    ("colcat", "ten.col.gz"),
    ("colpaste", "ten/status.gz", "ten/bytes.gz"),
    ("colinfo", "ten.col.gz"),
)


def measure(space: Workspace) -> Iterator[Row]:
    run(command("cp", space.generated_log("combined", rows=10), "ten.log"))
    run(space.logcol("logsplit", "-o", "ten.col.gz", "ten.log"))
    run(space.logcol("logsplit", "-d", "ten", "ten.log"))
    for program, *arguments in USES:
        ours, floor = best_seconds([command(space.programs / program, *arguments),
                                    command("cat", "ten.log")], space.runs)
        yield {"work": program, "ours": show_seconds(ours), "peer": show_seconds(floor),
               "target": verdict(f"< {show_seconds(LIMIT_SECONDS)}", ours < LIMIT_SECONDS)}
