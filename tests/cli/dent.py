"""Writes a log's comments and then its records many times over, now and then with a dent.

usage: dent.py SEED < LOG
"""
import random
import sys

DENTS = [b'', b'', b' ', b'  ', b'\t', b'"', b'\\', b'\\"', b'-', b',', b', ', b' : ', b':', b'[',
         b']', b'.', b'7', b'x', b'#', b'null', b'\x00', b'\xff', b' "x"', b'/', b'?', b'{', b'}']


def dent(chance: random.Random, line: bytes) -> bytes:
    """Puts something in at one place, and perhaps takes some bytes or the rest out."""
    edges = [at for at in range(1, len(line)) if not line[at - 1:at + 1].isalnum()]
    at = chance.choice(edges + [0, len(line)] * 4)
    return line[:at] + chance.choice(DENTS) + line[at + chance.choice([0, 0, 1, 1, 2, 5, 9999]):]


def main() -> None:
    chance = random.Random(int(sys.argv[1]))
    lines = sys.stdin.buffer.read().splitlines()
    written = [line for line in lines if line.startswith(b'#')]
    for record in [line for line in lines if line and not line.startswith(b'#')][:3]:
        written += [record] * 140
        written += [dent(chance, record) if chance.random() < 0.3 else record for _ in range(900)]
    sys.stdout.buffer.write(b'\n'.join(written) + b'\n')


main()
