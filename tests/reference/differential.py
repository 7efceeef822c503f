"""Asks random questions of the programs on PATH, and compares them with a naive reference.

Each question goes to every kind of input, on 1 and 4 threads, with and without block skipping.
"""
import argparse
import itertools
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from random import Random
from typing import Iterator

from queries import Query
from table import Input, random_blocks, write_inputs


def settings(source: Input) -> Iterator[tuple[str, dict[str, str]]]:
    switches: list[dict[str, str]]
    switches = [{}, {'LOGCOL_NO_SKIP': '1'}] if source.has_summaries else [{}]
    return itertools.product(['-j1', '-j4'], switches)


def check(query: Query, inputs: dict[str, Input]) -> int:
    """Exits if an answer is wrong. Gives the number of blocks that were skipped."""
    right, all_skipped = None, 0
    for name, source in inputs.items():
        for threads, switch in settings(source):
            command = [query.program, '--stats', threads, *query.options, *source.operands]
            done = subprocess.run(command, input=source.stdin, capture_output=True,
                                  env=os.environ | switch)
            found = re.search(rb'^blocks_skipped=(\d+)', done.stderr, re.MULTILINE)
            skipped = int(found[1]) if found else 0
            fault = None
            if done.returncode != 0:
                fault = f'exit {done.returncode}: {done.stderr.decode()}'
            elif switch and skipped > 0:
                fault = 'blocks were skipped'
            elif done.stdout != right:
                fault = query.difference(done.stdout.decode())
                fault = fault or (None if right is None else 'an estimate has changed')
            if fault:
                sys.exit(f'{name} {" ".join(switch)}\n{shlex.join(command)}\n{fault}')
            right = done.stdout
            all_skipped += skipped
    return all_skipped


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--seed', type=int, default=1)
    parser.add_argument('--rows', type=int, default=1600)
    parser.add_argument('--queries', type=int, default=50)
    parser.add_argument('folder', type=Path, help='made for the inputs, which are left there')
    options = parser.parse_args()

    random = Random(options.seed)
    blocks = random_blocks(random, options.rows)
    options.folder.mkdir()
    inputs = write_inputs(blocks, options.folder)
    if sum(check(Query(random, blocks), inputs) for _ in range(options.queries)) == 0:
        sys.exit('no block was ever skipped')


if __name__ == '__main__':
    main()
