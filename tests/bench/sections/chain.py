"""colfilter | colgroup on the 5xx rows, as a multiple of the time of colgroup -w."""

from collections.abc import Iterator

from contest import duel
from report import Bar, Row, time_row
from workspace import Workspace

CONDITION = "status >= 500"


def measure(space: Workspace) -> Iterator[Row]:
    packed = space.packed(space.generated_log("combined"))
    group = ("colgroup", "-k", "url", "-a", "count,sum:bytes")
    direct = space.logcol(*group, "-w", CONDITION, packed)
    for work, options, bar in (("all columns passed on", (), Bar(goal=2, at_most=True)),
                               ("with -c url,bytes", ("-c", "url,bytes"), Bar(at_most=True))):
        chain = space.logcol("colfilter", *options, CONDITION, packed) | space.logcol(*group)
        ours, peer = duel(work, chain, [direct], space.runs)
        yield time_row(work, ours.seconds, peer.seconds, bar)
