"""Gives logsplit damaged and random logs, and checks that logjoin gives each back."""
import argparse
import re
import subprocess
import sys
from pathlib import Path
from random import Random

from table import log_line, random_blocks

PIECES = [b'"', b'""', b'\\', b'\\"', b'\\\\', b'\\x22', b'\\xff', b'\\xFF', b'\\x2d', b'\\n',
          b' ', b'  ', b'\t', b'\r', b'\n', b'\0', b'-', b' - ', b'"-"', b'[', b']', b'0', b'00',
          b'+', b'.', b'#', b'$', b'${url}', b'{', b'}', b'%', b'\xff', b'\xc3', b'\xc3\xa9',
          b'\xef\xbb\xbf', b'\x1b', b'9' * 40, b'-0000', b':60', b' HTTP/1.1', b' "extra"']
ENDS = [b'\n'] * 8 + [b'\r\n', b' \n', b' 0.250\n', b' "a b" -\n', b'\n\n', b'']


def mutate(random: Random, line: bytes) -> bytes:
    edges = [found.start() for found in re.finditer(rb'\b|$', line)]
    start = random.choice([random.choice(edges), random.randrange(len(line) + 1)])
    end = start + random.choice([0, 0, 1, 2, 10, len(line)])
    piece = random.choice([random.choice(PIECES)] * 4 + [b'', random.randbytes(3), line[:start]])
    return line[:start] + piece + line[end:]


def random_log(random: Random, good: list[bytes]) -> bytes:
    """Its first line is whole, so that no magic number makes it something else."""
    lines = [good[0] + b'\n']
    for line in random.choices(good, k=random.choice([1, 10, 2000])):
        for _ in range(random.choice([0, 1, 1, 2, 5])):
            line = mutate(random, line)
        if random.random() < 0.02:
            line = random.randbytes(random.randrange(200))
        lines.append(line + random.choice(ENDS))
    return b''.join(lines)


def run(*command: str | Path) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run(command, capture_output=True)
    if done.returncode != 0:
        sys.exit(f'{command}: exit {done.returncode}: {done.stderr.decode()}')
    return done


def check(log: Path, option: str, columns: Path) -> None:
    text = log.read_bytes()
    stats = run('logsplit', '--keep-going', '--stats', option, columns, log).stderr
    counts = {name: int(value) for name, value in re.findall(rb'(?m)^(\w+)=(\d+)$', stats)}
    if run('logjoin', columns).stdout != text:
        sys.exit(f'{log} does not come back from {columns}')
    if counts[b'lines'] != counts[b'rows'] + counts[b'rejected'] + counts[b'comments']:
        sys.exit(f'{log}: the lines do not add up: {counts}')
    printed = run('colcat', columns).stdout.decode()
    if printed.count('\n') != counts[b'rows'] or re.search('[\0-\x08\x0b-\x1f\x7f]', printed):
        sys.exit(f'{log}: a value breaks out of its row')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--seed', type=int, default=1)
    parser.add_argument('--logs', type=int, default=20)
    parser.add_argument('folder', type=Path, help='made for the files; the last are left there')
    options = parser.parse_args()

    random = Random(options.seed)
    good = [log_line(row).encode()[:-1] for block in random_blocks(random, 200) for row in block]
    options.folder.mkdir()
    log = options.folder / 'log'
    for _ in range(options.logs):
        log.write_bytes(random_log(random, good))
        check(log, '-o', options.folder / 'packed.gz')
        check(log, '-d', options.folder / 'columns')


if __name__ == '__main__':
    main()
