"""Random requests, and the same requests written in every way that the programs read."""
import gzip
import subprocess
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from pathlib import Path
from random import Random

from values import Instant, Row, spell

# The span holds the end of summer time in Berlin and in Los Angeles, and the end of a month.
START = int(datetime(2026, 10, 23, 20, tzinfo=timezone.utc).timestamp())
SPAN = 11 * 86400

LOGGED = ['time', 'ip', 'method', 'url', 'status', 'bytes', 'referer', 'agent']
ADDED = ['duration', 'balance']
METHODS = ['GET', 'GET', 'GET', 'POST', 'HEAD', 'PUT']
STATUSES = [200, 200, 200, 206, 301, 304, 404, 499, 500, 503]
REFERERS = [None, None, 'https://Example.COM/a?b=c', 'http://ann@example.org:8080/', 'http://x.io']
DEVICES = {
    None: None,
    'curl/8.5.0': 'bot',
    'Mozilla/5.0 (compatible; Googlebot/2.1; "caf\u00e9"\ta\\b)': 'bot',
    'Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) Mobile/15E148': 'mobile',
    'Mozilla/5.0 (iPad; CPU OS 17_0 like Mac OS X) Mobile/15E148': 'tablet',
    'Mozilla/5.0 (Windows NT 10.0; Win64; x64) Firefox/130.0': 'desktop',
}


@dataclass
class Input:
    operands: list[str]
    has_summaries: bool
    stdin: bytes = b''


def random_url(random: Random) -> str:
    number = int(random.paretovariate(0.4)) % 5000
    path = random.choice(['/', f'/api/Users/{number}', f'/api/users/{number}/posts', '/a%20b',
                          f'/static/{number}.css', '/caf\u00e9/menu', f'/blob/{number:016x}'])
    return path + random.choice(['', '', f'?q={number}', f'?page=2&q=red+sh%6Fes{number % 3}'])


def random_ip(random: Random) -> str:
    host = int(random.paretovariate(0.5)) % 250 + 1
    return random.choice([f'10.{host % 3}.0.{host}', f'192.0.2.{host}', f'2001:db8::{host:x}'])


def random_block(random: Random, times: list[int]) -> list[Row]:
    """Blocks differ in their ranges and in what they lack, so that summaries tell them apart."""
    statuses = random.sample(STATUSES, random.choice([1, 2, len(STATUSES)]))
    if len(times) >= 8192:  # so that it gets an extract
        statuses = [200] * 250 + STATUSES
    most_bytes = random.choice([1, 1000, 10 ** 6, 2 ** 62])
    unit = random.choice([1, 1000, 10 ** 6])
    presence = random.choice([0, 0.7, 1, 1])
    return [{
        'time': Instant(time - random.choice([0, 0, 0, 90])),
        'ip': random_ip(random),
        'method': random.choice(METHODS),
        'url': random_url(random),
        'status': random.choice(statuses),
        'bytes': random.randrange(most_bytes),
        'referer': random.choice(REFERERS),
        'agent': random.choice(list(DEVICES)),
        'duration': Fraction(random.randrange(3000), unit) if random.random() < presence else None,
        'balance': Fraction(random.randrange(-300, 300), 4),
    } for time in times]


def random_blocks(random: Random, rows: int) -> list[list[Row]]:
    bursts = [START + random.randrange(SPAN) for _ in range(rows // 8)]
    times = sorted(random.choice(bursts) + random.randrange(20) for _ in range(rows))
    # One block has most of the rows, since only a large one carries counts of its values.
    large = random.randrange(rows // 3)
    small = [*range(large), *range(large + rows * 2 // 3, rows)]
    cuts = sorted({0, 1, rows, *random.sample(small, min(len(small), 30))})
    return [random_block(random, times[start:end]) for start, end in zip(cuts, cuts[1:])]


def log_line(row: Row) -> str:
    def quoted(text: str | None) -> str:
        return (text or '-').replace('\\', '\\\\').replace('"', '\\"').replace('\t', '\\t')

    zone = timezone(timedelta(hours=row['status'] % 3 - 1))
    time = datetime.fromtimestamp(row['time'], zone).strftime('%d/%b/%Y:%H:%M:%S %z')
    return (f'{row["ip"]} - - [{time}] "{row["method"]} {row["url"]} HTTP/1.1" {row["status"]} '
            f'{row["bytes"] or "-"} "{quoted(row["referer"])}" "{quoted(row["agent"])}"\n')


def text(rows: list[Row], names: list[str], header: bool = True) -> bytes:
    lines = [names] * header + [[spell(row[name], timezone.utc) for name in names] for row in rows]
    return ''.join('\t'.join(line) + '\n' for line in lines).encode()


def write_inputs(blocks: list[list[Row]], folder: Path) -> dict[str, Input]:
    def run(*command: str | Path, stdin: bytes = b'') -> bytes:
        return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout

    rows = [row for block in blocks for row in block]
    names = LOGGED + ADDED
    (folder / 'added').write_bytes(text(rows, ADDED))
    logged = b''.join(run('logsplit', stdin=''.join(map(log_line, block)).encode())
                      for block in blocks)
    packed = run('colpaste', '--level', '6', '--header-in', '-', folder / 'added', stdin=logged)
    (folder / 'packed').write_bytes(packed)
    run('colcat', '-d', folder / 'directory', '--dict', 'url,agent', stdin=packed)
    (folder / 'text').write_bytes(text(rows, names))
    (folder / 'foreign').mkdir()
    for name in names:
        (folder / 'foreign' / f'{name}.gz').write_bytes(gzip.compress(text(rows, [name], False)))
    piped = b''.join(run('colcat', '-z', '--header-in', stdin=text(block, names))
                     for block in blocks)
    return {
        'packed': Input([str(folder / 'packed')], True),
        'directory': Input([str(folder / 'directory')], True),
        'text': Input(['--header-in', str(folder / 'text')], False),
        'foreign directory': Input([str(folder / 'foreign')], False),
        'text packed into a pipe': Input([], True, piped),
    }
