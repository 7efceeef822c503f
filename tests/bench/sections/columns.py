"""colcount and colsum on the files of logsplit -d, against the usual pipelines."""

from collections.abc import Iterator
from pathlib import Path

from answers import ANY_ORDER
from contest import duel
from process import command
from report import Bar, Row, speed_row
from workspace import THREADS, Workspace


def _count(space: Workspace, column: Path) -> Row:
    work = "colcount: zcat | sort | uniq -c"
    ours = space.logcol("colcount").reading(column)
    peer = (command("zcat").reading(column) | command("sort", f"--parallel={THREADS}")
            | command("uniq", "-c") | command("mawk", "-v", "OFS=\t", "{ print $1, $2 }"))
    return speed_row(work, *duel(work, ours, [peer], space.runs, ANY_ORDER), Bar(40))


def _sum(space: Workspace, column: Path) -> Row:
    work = "colsum: zcat | mawk"
    ours = space.logcol("colsum").reading(column)
    peer = (command("zcat").reading(column)
            | command("mawk", r'{ sum += $0 } END { printf "%.0f\n", sum }'))
    return speed_row(work, *duel(work, ours, [peer], space.runs), Bar(10))


def measure(space: Workspace) -> Iterator[Row]:
    columns = space.directory(space.generated_log("combined"))
    yield _count(space, columns / "status.gz")
    yield _sum(space, columns / "bytes.gz")
