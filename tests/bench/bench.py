#!/usr/bin/env python3
"""Measure logcol beside its peers, after checking that their answers are equal.

A speed ratio is the peer's time over ours; a size ratio is our size over the peer's.
Different answers or a failed program are exit 1, after the other tables. A missed target is
only reported.

environment:
  BIN        the programs (.build/bin)
  BENCH_DIR  generated logs and other data, kept between runs (.build/bench)
  SHARED     has the real logs in logs/ (../shared)
  DUCKDB     the peer (duckdb on PATH, or else installed in .build/peers by micromamba)
"""

import argparse
import importlib
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

from process import Failure
from report import FAILED, Row, failed_row, print_table, write_tsv
from sections.questions import check
from workspace import THREADS, Workspace

# The modules of sections/. Those that time the making of a file come before those that read it.
SECTIONS = (
    "real",
    "binaries",
    "startup",
    "ingest",
    "parquet",
    "size",
    "questions",
    "chain",
    "columns",
    "store",
    "foreign",
    "ways",
    "dashboard",
    "rollups",
    "spill",
    "awk",
)
ROWS = 20_000_000
# Tuning is done on seed 1.
SEED = 2027
CHECK_ROWS = 300_000


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def section_names(text: str) -> list[str]:
    names = text.split(",")
    for name in names:
        if name not in SECTIONS:
            raise argparse.ArgumentTypeError(f"{name}: not one of {', '.join(SECTIONS)}")
    return names


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=positive, metavar="N",
                        help=f"of the generated logs ({ROWS:,}; {CHECK_ROWS:,} with --check)")
    parser.add_argument("--seed", type=int, default=SEED, metavar="S",
                        help=f"of those logs ({SEED})")
    parser.add_argument("--runs", type=positive, default=3, metavar="N",
                        help="take the best of this many; slow commands get fewer (3)")
    parser.add_argument("--prepare", action="store_true",
                        help="only make the inputs that do not depend on logcol")
    parser.add_argument("--tsv", type=Path, metavar="FILE",
                        help="where the rows are also written (results.tsv in BENCH_DIR)")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--only", type=section_names, default=list(SECTIONS),
                      metavar="SECTION,...", help=", ".join(SECTIONS))
    mode.add_argument("--check", action="store_true",
                      help="only compare the answers to the questions with DuckDB's")
    return parser.parse_args()


def directory(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).resolve()


def prepare(space: Workspace, names: list[str]) -> None:
    for name in names:
        section = importlib.import_module(f"sections.{name}")
        if hasattr(section, "prepare"):
            print(f"preparing {name}", flush=True)
            section.prepare(space)


def table(space: Workspace, name: str) -> list[Row]:
    rows = []
    try:
        section = importlib.import_module(f"sections.{name}")
        print(f"\n{name}: {section.__doc__}", flush=True)
        for row in section.measure(space):
            rows.append(row)
    except (Failure, OSError) as failure:
        rows.append(failed_row("the rest", failure))
    except Exception:
        rows.append(failed_row("the rest", traceback.format_exc()))
    return rows


def measure(space: Workspace, names: list[str], tsv: Path) -> None:
    print(f"{space.rows:,} rows, seed {space.seed}, {THREADS} threads, best of {space.runs}")
    tables = {}
    for name in names:
        start = time.monotonic()
        tables[name] = table(space, name)
        print_table(tables[name])
        print(f"({time.monotonic() - start:.0f} s)", flush=True)
        write_tsv(tsv, tables)
    failed = [name for name in names if any(row.get("note") == FAILED for row in tables[name])]
    if failed:
        raise Failure(f"there were failures in {', '.join(failed)}")


def main() -> None:
    arguments = parse_arguments()
    space = Workspace(programs=directory("BIN", ".build/bin"),
                      cache=directory("BENCH_DIR", ".build/bench"),
                      shared=directory("SHARED", "../shared"),
                      rows=arguments.rows or (CHECK_ROWS if arguments.check else ROWS),
                      seed=arguments.seed, runs=arguments.runs)
    tsv = (arguments.tsv or space.cache / "results.tsv").resolve()
    try:
        space.cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="scratch.", dir=space.cache) as scratch:
            os.chdir(scratch)
            if arguments.check:
                check(space)
            elif arguments.prepare:
                prepare(space, arguments.only)
            else:
                measure(space, arguments.only, tsv)
    except (Failure, OSError) as failure:
        sys.stdout.flush()
        sys.exit(f"bench.py: {failure}")


if __name__ == "__main__":
    main()
