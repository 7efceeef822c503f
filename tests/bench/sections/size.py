"""The packed size of real logs against Parquet with zstd, and against xz -6."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import duck
from process import command, run
from report import Bar, Row, size_row
from workspace import Workspace


def _packed_bytes(space: Workspace, log: Path) -> int:
    packed = space.packed(log)
    run(space.logcol("logjoin", packed) | command("cmp", "-", log))
    return packed.stat().st_size


def _parquet_bytes(space: Workspace, log: Path) -> int:
    return duck.parquet_of(space, "combined", log, "zstd").stat().st_size


def _xz_bytes(space: Workspace, log: Path) -> int:
    return space.derived(log, ".xz", command("xz", "-6", "-T1", "-c", log)).stat().st_size


def prepare(space: Workspace) -> None:
    for log in space.real_logs().values():
        _parquet_bytes(space, log)
        _xz_bytes(space, log)


def measure(space: Workspace) -> Iterator[Row]:
    of_parquet, of_xz = [], []
    for name, log in space.real_logs().items():
        ours, parquet = _packed_bytes(space, log), _parquet_bytes(space, log)
        xz = _xz_bytes(space, log)
        of_parquet.append(ours / parquet)
        of_xz.append(ours / xz)
        yield size_row(f"{name}, Parquet", ours, parquet)
        yield size_row(f"{name}, xz -6", ours, xz, Bar(goal=1, at_most=True))
    if of_parquet:
        yield {"work": "geometric mean, Parquet",
               **Bar(0.62, 0.5, at_most=True).judge(geometric_mean(of_parquet))}
        yield {"work": "geometric mean, xz -6", **Bar(at_most=True).judge(geometric_mean(of_xz))}
