"""A log as another tool would export it: four columns of TSV under a header line."""

from pathlib import Path

import duck
from process import command
from workspace import Workspace

COLUMNS = {"time": "TIMESTAMP", "url": "VARCHAR", "status": "SMALLINT", "bytes": "BIGINT"}


def export(space: Workspace, log: Path) -> Path:
    parquet = duck.parquet_of(space, "combined", log, "snappy")
    rows = duck.answer_from(duck.literal(parquet), f"SELECT {', '.join(COLUMNS)} FROM log")
    header = "\t".join(COLUMNS)
    return space.derived(log, ".tsv", rows | command("mawk", f'BEGIN {{ print "{header}" }} 1'))


def duck_table(text: Path) -> str:
    return rf"""read_csv({duck.literal(text)}, auto_detect = false, header = true, delim = '\t',
        quote = '', escape = '', columns = {COLUMNS})"""
