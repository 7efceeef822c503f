"""store_model.py SEED [OPTION]...: add random logs, and hold the store against a naive model."""

import gzip
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

Log = tuple[str, ...]
HEADER = ("# a header that all logs may have", "")
STEPS = 25


def has_row(log: Log) -> bool:
    return any(line.startswith("192.") for line in log)


def begins(short: Log, long: Log) -> bool:
    return short == long or (has_row(short) and long[:len(short)] == short)


class Model:
    """Remembers every log whole."""

    def __init__(self) -> None:
        self.logs: dict[str, list[Log]] = {}
        self.lines: Counter[str] = Counter()

    def add(self, source: str, log: Log) -> None:
        known = self.logs.setdefault(source, [])
        if not any(begins(log, other) for other in known):
            taken = max((len(other) for other in known if begins(other, log)), default=0)
            self.lines.update(log[taken:])
        known.append(log)


def row(rng: random.Random, url: int) -> str:
    time = f"{rng.randint(1, 3):02}/Mar/2024:10:00:00 +0000"
    return f'192.0.2.1 - - [{time}] "GET /{url} HTTP/1.1" 200 5 "-" "t/1"'


def invent_logs(rng: random.Random) -> list[Log]:
    logs: list[Log] = []
    for number in range(6):
        start = (*rng.choice([(), HEADER, ("a title",)]), row(rng, 100 + number))
        if logs and rng.random() < 0.6:
            start = rng.choice(logs)[:rng.randint(1, 12)]
        rest = [row(rng, rng.randint(1, 2)) if rng.random() < 0.9 else rng.choice(["junk", "#"])
                for _ in range(rng.randint(1, 20))]
        logs.append((*start, *rest))
    return logs


def write(rng: random.Random, path: Path, log: Log, next_line: str) -> None:
    text = "".join(line + "\n" for line in log).encode()
    if rng.random() < 0.3:
        cut = rng.randint(0, len(text))
        path.write_bytes(gzip.compress(text[:cut]) + gzip.compress(text[cut:]))
    else:
        path.write_bytes(text + rng.choice(["", next_line[:rng.randint(1, 80)]]).encode())


def run(*arguments: str) -> str:
    done = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{arguments}: exit {done.returncode}: {done.stderr}")
    return done.stdout


def main() -> None:
    seed, *options = sys.argv[1:]
    rng = random.Random(seed)
    logs, model, store = invent_logs(rng), Model(), f"store{seed}"
    for step in range(STEPS):
        source = rng.choice(["", "", "", "web"])
        names = rng.sample("abcdef", rng.randint(1, 4))
        for name in names:
            log = rng.choice(logs)
            count = rng.randint(0, min(len(log), 3 + step))
            write(rng, Path(name), log[:count], "".join(log[count:count + 1]))
            model.add(source, log[:count])
        run("logstore", "add", "--keep-going", "--source", source, *options, store, *names)
        if rng.random() < 0.1:
            run("logstore", "compact", store)
        found = Counter(run("logjoin", store).splitlines())
        if found != model.lines:
            sys.exit(f"seed {seed}, step {step}: lost {model.lines - found}, "
                     f"doubled {found - model.lines}")
    run("logstore", "check", store)


if __name__ == "__main__":
    main()
