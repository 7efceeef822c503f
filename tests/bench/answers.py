"""Decide whether two TSV answers are equal."""

import filecmp
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from process import Failure

# A little over one in the sixth decimal, where means and percentages are rounded.
TOLERANCE = 1.1e-6


@dataclass(frozen=True)
class Match:
    """Answers match byte for byte, except as allowed here."""

    any_order: bool = False
    # Columns, from 0, that compare as numbers within TOLERANCE.
    decimals: tuple[int, ...] = ()
    # Columns, from 0, that are not compared.
    ignored: tuple[int, ...] = ()

    def _cells(self, column: int, ours: bytes, theirs: bytes) -> bool:
        if ours == theirs or column in self.ignored:
            return True
        if column not in self.decimals:
            return False
        try:
            return abs(float(ours) - float(theirs)) <= TOLERANCE
        except ValueError:
            return False

    def _lines(self, ours: bytes, theirs: bytes) -> bool:
        left, right = ours.split(b"\t"), theirs.split(b"\t")
        return len(left) == len(right) and all(map(self._cells, range(len(left)), left, right))

    def require_lines(self, work: str, ours: Iterable[bytes], theirs: Iterable[bytes]) -> None:
        if self.any_order:
            ours, theirs = sorted(ours), sorted(theirs)
        for number, (left, right) in enumerate(zip_longest(ours, theirs), 1):
            if left != right and (left is None or right is None or not self._lines(left, right)):
                raise Failure(f"{work}: THE ANSWERS DIFFER at line {number}\n"
                              f"  ours: {left!r}\n  peer: {right!r}")

    def require_files(self, work: str, ours: Path, theirs: Path) -> None:
        if theirs.stat().st_size == 0:
            raise Failure(f"{work}: the peer's answer is empty, which proves nothing; "
                          "use more rows")
        filecmp.clear_cache()
        if not filecmp.cmp(ours, theirs, shallow=False):
            with open(ours, "rb") as left, open(theirs, "rb") as right:
                self.require_lines(work, left, right)


EXACT = Match()
ANY_ORDER = Match(any_order=True)
