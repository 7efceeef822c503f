"""The size of each program, stripped."""

import os
from collections.abc import Iterator
from pathlib import Path

from process import command, run
from report import Row, ceiling_row
from workspace import Workspace


def measure(space: Workspace) -> Iterator[Row]:
    stripped = Path("stripped")
    for program in sorted([*space.programs.glob("col*"), *space.programs.glob("log*")]):
        if program.name != "loggen" and program.is_file() and os.access(program, os.X_OK):
            run(command("strip", "-o", stripped, program))
            yield ceiling_row(program.name, stripped.stat().st_size, 300_000)
