"""Real logs against an independent reading, and back byte for byte."""

import re
from collections.abc import Iterator
from pathlib import Path

from answers import ANY_ORDER, EXACT
from process import command, output_of, run
from reading import Reading, read_combined
from report import Row, verdict
from workspace import Workspace


def _lower_hex(line: bytes) -> bytes:
    """The case of the digits in an escape is left open."""
    return re.sub(rb"\\x[0-9A-Fa-f]{2}", lambda found: found[0].lower(), line)


def _require_reading(space: Workspace, name: str, columns: Path, reading: Reading) -> None:
    def ask(*argv: str) -> list[bytes]:
        return output_of(space.logcol(*argv, columns)).splitlines(keepends=True)

    EXACT.require_lines(f"{name}, rows", ask("colcount", "--rows"), [b"%d\n" % reading.rows])
    EXACT.require_lines(f"{name}, sum of bytes", ask("colsum", "-c", "bytes"),
                        [b"%d\n" % reading.total_bytes])
    EXACT.require_lines(f"{name}, rejected lines", ask("logjoin", "--rejected"), reading.rejected)
    for column, counts in reading.counts.items():
        expected = (b"%d\t%s\n" % (count, value) for value, count in counts.items())
        ANY_ORDER.require_lines(f"{name}, counts by {column}",
                                map(_lower_hex, ask("colcount", "-k", column)),
                                map(_lower_hex, expected))


def measure(space: Workspace) -> Iterator[Row]:
    for name, log in space.real_logs().items():
        reading = read_combined(log)
        for layout, columns in (("packed", space.packed(log)), ("directory", space.directory(log))):
            _require_reading(space, f"{name}, {layout}", columns, reading)
            run(space.logcol("logjoin", columns) | command("cmp", "-", log))
            yield {"work": f"{name}, {layout}: counts, sum, logjoin | cmp",
                   "target": verdict("equal", True),
                   "note": f"{reading.rows:,} rows, {len(reading.rejected)} rejected, "
                           f"bytes sum to {reading.total_bytes:,}"}
