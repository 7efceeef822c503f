"""The everyday questions against DuckDB on the faster of snappy and zstd Parquet."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import duck
from contest import duel, require_agreement
from everyday import LOG_FORMATS, QUESTIONS, Question, list_pages
from process import Command, Cost, best_seconds, first_stage_messages, output_of, warm
from report import Bar, Row, attempt, half_the_memory, show_seconds, speed_row, verdict
from workspace import Workspace

MANY_KEYS = 200_000


def prepare(space: Workspace) -> dict[str, list[Path]]:
    return {name: duck.parquets_of(space, name, space.generated_log(name)) for name in LOG_FORMATS}


def _peers(question: Question, parquets: dict[str, list[Path]]) -> list[Command]:
    return [duck.answer_from(duck.literal(parquet), question.sql)
            for parquet in parquets[question.log_format]]


def check(space: Workspace) -> None:
    parquets = prepare(space)
    list_pages(space)
    for question in QUESTIONS:
        require_agreement(question.name, question.command(space), _peers(question, parquets)[0],
                          question.match)
        print(f"equal: {question.name}")


def _keys_row(column: str, parquet: Path) -> Row:
    keys = int(output_of(duck.answer_from(duck.literal(parquet),
                                          f"SELECT count(DISTINCT {column}) FROM log")))
    return {"work": f"  distinct values of {column}", "peer": f"{keys:,}",
            "goal": verdict(f">= {MANY_KEYS:,}", keys >= MANY_KEYS)}


def measure(space: Workspace) -> Iterator[Row]:
    parquets = prepare(space)
    list_pages(space)
    warm(*(space.packed(space.generated_log(name)) for name in LOG_FORMATS),
         *(parquet for pair in parquets.values() for parquet in pair))
    startup, = best_seconds([duck.answer("SELECT 1")], 3 * space.runs)
    yield {"work": "DuckDB's start-up", "peer": show_seconds(startup)}
    results: list[tuple[Cost, Cost]] = []

    def net_ratio(ours: Cost, peer: Cost) -> float:
        # On a small log, noise can make a query look shorter than the start-up.
        return max(peer.seconds - startup, 1e-4) / ours.seconds

    def row(question: Question) -> Row:
        ours = question.command(space)
        result = duel(question.name, ours, _peers(question, parquets), space.runs, question.match)
        results.append(result)
        is_counted = "blocks_counted=" in first_stage_messages(ours, "--stats")
        return {**speed_row(question.name, *result, Bar(goal=2)), **half_the_memory(*result),
                "less start-up": f"{net_ratio(*result):.2f}",
                "note": "from counts of values" if is_counted else ""}

    for question in QUESTIONS:
        yield attempt(question.name, lambda: row(question))
        if question.many is not None:
            yield _keys_row(question.many, parquets[question.log_format][0])
    yield {"work": f"geometric mean of {len(results)}",
           **Bar(goal=4).judge(geometric_mean(peer.seconds / ours.seconds
                                              for ours, peer in results)),
           "less start-up": f"{geometric_mean(net_ratio(*result) for result in results):.2f}"}
