"""colcount and colsum on the files of logsplit -d, against the usual pipelines."""

from collections.abc import Iterator
from pathlib import Path

from answers import ANY_ORDER, EXACT
from contest import race, require_agreement
from process import command, output_of, run
from report import Bar, Row, speed_row
from workspace import THREADS, Workspace


def _count(space: Workspace, column: Path) -> Row:
    work = "colcount: zcat | sort | uniq -c"
    ours = space.logcol("colcount").reading(column)
    peer = (command("zcat").reading(column) | command("sort", f"--parallel={THREADS}")
            | command("uniq", "-c"))
    counts = [b"\t".join(line.split()) for line in output_of(peer).splitlines()]
    ANY_ORDER.require_lines(work, output_of(ours).splitlines(), counts)
    return speed_row(work, *race(ours, [peer], space.runs), Bar(40))


def _sum(space: Workspace, column: Path) -> Row:
    work = "colsum: zcat | mawk"
    ours = space.logcol("colsum").reading(column)
    peer = (command("zcat").reading(column)
            | command("mawk", r'{ sum += $0 } END { printf "%.0f\n", sum }'))
    require_agreement(work, ours, peer, EXACT)
    return speed_row(work, *race(ours, [peer], space.runs), Bar(10))


def measure(space: Workspace) -> Iterator[Row]:
    columns = Path("columns")
    run(space.logcol("logsplit", "-d", columns, space.generated_log("combined")))
    yield _count(space, columns / "status.gz")
    yield _sum(space, columns / "bytes.gz")
