"""Answers random questions from partials, and compares with one pass and the naive reference.

The rows are shared out at random, grouped by finer keys than the question has, and merged in a
random tree.
"""
import argparse
import shlex
import subprocess
import sys
from pathlib import Path
from random import Random

from expressions import CALENDAR, WIDTHS
from queries import Query
from table import ADDED, LOGGED, random_blocks, text
from values import Row

BUCKETS = [template.format('time') for template in [*WIDTHS, *CALENDAR]]
ROW_OPTIONS = ['--tz', '-w', '--since', '--until', '-a']
FLAGS = ['--fill', '--other']


def run(*command: str, stdin: bytes = b'') -> bytes:
    done = subprocess.run(command, input=stdin, capture_output=True)
    if done.returncode != 0:
        sys.exit(f'{shlex.join(command)}\nexit {done.returncode}: {done.stderr.decode()}')
    return done.stdout


def chosen(options: list[str], names: list[str]) -> list[str]:
    valued = [word for word in options if word not in FLAGS]
    return [word for pair in zip(valued[::2], valued[1::2]) if pair[0] in names for word in pair]


def finer(random: Random, keys: list[str]) -> list[str]:
    """Each bucket becomes one that nests in it, and a key may be added."""
    def refine(key: str) -> str:
        if key not in BUCKETS:
            return key
        nested = BUCKETS[:BUCKETS.index(key) + 1]
        return random.choice([bucket for bucket in nested if 'week' not in bucket or bucket == key])

    return [*map(refine, keys), *random.sample(['method', 'status'], random.randrange(2))]


def key_option(keys: list[str]) -> list[str]:
    return ['-k', ','.join(f'f{place}={key}' for place, key in enumerate(keys))] * bool(keys)


def settings(random: Random) -> list[str]:
    return [random.choice(['-j1', '-j4']), '--memory', random.choice(['64K', '1G'])]


def share_out(random: Random, rows: list[Row], folder: Path) -> list[list[str]]:
    """The operands of each share. One share has no rows."""
    shares: list[list[Row]] = [[] for _ in range(4)]
    for row in rows:
        random.choice(shares[1:]).append(row)
    operands = []
    for number, share in enumerate(shares):
        path, content = folder / str(number), text(share, LOGGED + ADDED)
        if number % 2:
            content = run('colcat', '-z', '--header-in', stdin=content)
        path.write_bytes(content)
        operands.append(['--header-in', str(path)])
    return operands


def check(random: Random, query: Query, keys: list[str], shares: list[list[str]]) -> None:
    options, of_rows = query.options, chosen(query.options, ROW_OPTIONS)
    middle = finer(random, keys)
    fine = finer(random, middle)
    partials = [run('colgroup', '--partial', *of_rows, *key_option(fine), *settings(random), *share)
                for share in random.sample(shares, len(shares))]
    if random.random() < 0.5:
        cut = random.randrange(1, len(partials))
        partials = [run('colgroup', '--merge', '--partial', *(key_option(middle) or ['-k', '']),
                        *settings(random), stdin=b''.join(some))
                    for some in (partials[:cut], partials[cut:])]
    # The bounds have been applied, and would cut buckets; but --fill reaches to them.
    last = list(options)
    for option in '--since', '--until':
        if option in last:
            del last[last.index(option):last.index(option) + 2]
    command = ['colgroup', '--merge', *last, *['-k', ''] * (not keys), *settings(random)]
    answer = run(*command, stdin=b''.join(partials))
    fault = query.difference(answer.decode())
    if not fault and answer != run('colgroup', *options, *(word for s in shares for word in s)):
        fault = 'one pass gives another answer'
    if fault:
        sys.exit(f'{shlex.join(command)}\nfrom {shlex.join(of_rows + key_option(fine))}\n{fault}')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--seed', type=int, default=1)
    parser.add_argument('--rows', type=int, default=800)
    parser.add_argument('--queries', type=int, default=25)
    parser.add_argument('folder', type=Path, help='made for the inputs, which are left there')
    options = parser.parse_args()

    random = Random(options.seed)
    blocks = random_blocks(random, options.rows)
    options.folder.mkdir()
    shares = share_out(random, [row for block in blocks for row in block], options.folder)
    while options.queries > 0:
        query = Query(random, blocks)
        if query.keys is not None and not (query.bounds and '--fill' in query.options):
            check(random, query, [key.text for key in query.keys], shares)
            options.queries -= 1


if __name__ == '__main__':
    main()
