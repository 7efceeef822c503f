#!/usr/bin/env python3
"""Measure logcol beside its peers, after checking that their answers are equal.

A speed ratio is the peer's time over ours; a size ratio is our size over the peer's.
Different answers are exit 1. A missed target is only reported.

environment:
  BIN        the programs (.build/bin)
  BENCH_DIR  generated logs and other data, kept between runs (.build/bench)
  SHARED     has the real logs in logs/ (../shared)
  DUCKDB     the peer (duckdb on PATH, or else installed in .build/duckdb by micromamba)
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from process import Failure
from report import print_table
from sections import binaries, columns, everyday, ingest, real, size, spill, startup, store
from workspace import THREADS, Workspace

SECTIONS = {"real": real, "ingest": ingest, "size": size, "columns": columns,
            "binaries": binaries, "startup": startup, "questions": everyday, "spill": spill,
            "store": store}
ROWS = 5_000_000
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
    parser.add_argument("--seed", type=int, default=1, metavar="S", help="of those logs (1)")
    parser.add_argument("--runs", type=positive, default=3, metavar="N",
                        help="take the best of at least this many (3)")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--only", type=section_names, default=list(SECTIONS),
                      metavar="SECTION,...", help=", ".join(SECTIONS))
    mode.add_argument("--check", action="store_true",
                      help="only compare the answers to the questions with DuckDB's")
    return parser.parse_args()


def directory(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).resolve()


def measure(space: Workspace, names: list[str]) -> None:
    print(f"{space.rows:,} rows, seed {space.seed}, {THREADS} threads, best of {space.runs}")
    for name in names:
        print(f"\n{name}: {SECTIONS[name].__doc__}", flush=True)
        print_table(list(SECTIONS[name].measure(space)))


def main() -> None:
    arguments = parse_arguments()
    space = Workspace(programs=directory("BIN", ".build/bin"),
                      cache=directory("BENCH_DIR", ".build/bench"),
                      shared=directory("SHARED", "../shared"),
                      rows=arguments.rows or (CHECK_ROWS if arguments.check else ROWS),
                      seed=arguments.seed, runs=arguments.runs)
    try:
        space.cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="scratch.", dir=space.cache) as scratch:
            os.chdir(scratch)
            if arguments.check:
                everyday.check(space)
            else:
                measure(space, arguments.only)
    except (Failure, OSError) as failure:
        sys.stdout.flush()
        sys.exit(f"bench.py: {failure}")


if __name__ == "__main__":
    main()
