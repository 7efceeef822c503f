"""The everyday questions against DuckDB on the faster of snappy and zstd Parquet."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import geometric_mean

import duck
from contest import race, require_agreement
from process import Command, best_seconds, first_stage_messages, run
from questions import PAGES, QUESTIONS, Question
from report import Bar, Row, show_seconds, size_row, speed_row
from workspace import Workspace


def _list_pages(log: Path) -> None:
    """Some popular pages and many rare ones, as in a sitemap."""
    with open(log, encoding="ascii") as lines:
        urls = [line.split(" ")[6] for line in islice(lines, 20_000)]
    paths = dict.fromkeys(url.partition("?")[0] for url in urls
                          if url.startswith(("/blog/", "/docs/")))
    Path(PAGES).write_text("".join(f"{path}\n" for path in islice(paths, 200)), encoding="ascii")


def _agreed(space: Workspace) -> Iterator[tuple[Question, Command, list[Command]]]:
    """Each question with our command and DuckDB's, once they have given the same answer."""
    logs = {name: space.generated_log(name) for name in ("combined", "timed")}
    run(space.logcol("logsplit", "-o", "combined.col.gz", logs["combined"]))
    run(space.logcol("colcat", "--header-in", "-z", "-o", "timed.col.gz", logs["timed"]))
    _list_pages(logs["combined"])
    parquets = {name: [duck.parquet_of(space, name, log, codec) for codec in ("snappy", "zstd")]
                for name, log in logs.items()}
    for question in QUESTIONS:
        ours = space.logcol(*question.argv, f"{question.log_format}.col.gz")
        if question.then is not None:
            ours |= space.logcol(question.then)
        # A view would make DuckDB read the file's footer once more.
        peers = [duck.answer(re.sub(r"\bFROM log\b", f"FROM {duck.literal(parquet)}", question.sql))
                 for parquet in parquets[question.log_format]]
        require_agreement(question.name, ours, peers[0], question.match)
        yield question, ours, peers


def check(space: Workspace) -> None:
    for question, _, _ in _agreed(space):
        print(f"equal: {question.name}")


def measure(space: Workspace) -> Iterator[Row]:
    startup, = best_seconds([duck.answer("SELECT 1")], space.runs)
    print(f"DuckDB's start-up is {show_seconds(startup)}")
    ratios, net_ratios, peaks = [], [], []
    for question, ours, peers in _agreed(space):
        our_cost, peer_cost = race(ours, peers, space.runs)
        ratios.append(peer_cost.seconds / our_cost.seconds)
        # On a small log, noise can make a query look shorter than the start-up.
        net_ratios.append(max(peer_cost.seconds - startup, 1e-4) / our_cost.seconds)
        peaks.append((our_cost.peak_bytes, peer_cost.peak_bytes))
        row = speed_row(question.name, our_cost, peer_cost, Bar(1, 2))
        row["less start-up"] = f"{net_ratios[-1]:.2f}"
        if re.search(r"\bblocks_counted=", first_stage_messages(ours, "--stats")):
            row["note"] = "from counts of values"
        yield row
    yield {"work": "geometric mean", **Bar(goal=4).judge(geometric_mean(ratios)),
           "less start-up": f"{geometric_mean(net_ratios):.2f}"}
    worst = max(peaks, key=lambda pair: pair[0] / pair[1])
    yield size_row("peak memory, worst ratio", *worst, Bar(goal=0.5, at_most=True))
