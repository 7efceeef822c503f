"""Grouping more keys than fit in 256 MB, against DuckDB with twice that. One run each."""

from collections.abc import Iterator
from pathlib import Path

import duck
from answers import EXACT
from contest import OUR_ANSWER, PEER_ANSWER
from process import command, run_watched, warm
from report import Bar, Row, ceiling_row, speed_row
from workspace import Workspace

KEYS = 30_000_000
# A prime stride visits every key once, scattered. A tenth then come again, long after they
# have spilled, so that counts have to be merged.
WRITE_KEYS = r"""BEGIN {
    for (i = 0; i < keys * 1.1; i++)
        printf "/item/%d\n", i * 179424673 % keys
}"""


def _keys(space: Workspace) -> int:
    """Fewer keys keep a trial with a small --rows short."""
    return min(KEYS, 2 * space.rows)


def prepare(space: Workspace) -> Path:
    keys = _keys(space)
    return space.cached(f"keys-{keys}.txt", command("mawk", "-v", f"keys={keys}", WRITE_KEYS))


def measure(space: Workspace) -> Iterator[Row]:
    text = prepare(space)
    warm(text)
    work = f"{_keys(space):,} distinct keys"
    ours = space.logcol("colgroup", "-k", "1", "-a", "count", "--memory", "256M", text)
    # At 256 MiB, DuckDB sometimes runs out of memory.
    peer = duck.answer(
        f"""SELECT key, count(*) FROM read_csv({duck.literal(text)}, auto_detect = false,
                header = false, columns = {{key: 'VARCHAR'}}) GROUP BY key ORDER BY key""",
        setup="SET memory_limit = '512MiB';")
    our_cost, peer_cost = run_watched(ours, OUR_ANSWER), run_watched(peer, PEER_ANSWER)
    EXACT.require_files(work, OUR_ANSWER, PEER_ANSWER)
    yield speed_row(work, our_cost, peer_cost, Bar())
    yield ceiling_row("  peak memory", our_cost.peak_bytes, 400_000_000)
