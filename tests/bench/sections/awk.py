"""The everyday questions against zcat | mawk on the gzipped log, which gets one run."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from contest import answer_of, costs
from everyday import LOG_FORMATS, QUESTIONS, Question, list_pages
from everyday_awk import readers
from process import command, run_watched, warm
from report import Bar, Row, attempt, speed_row
from workspace import Workspace


def prepare(space: Workspace) -> dict[str, Path]:
    return {name: space.gzipped(space.generated_log(name)) for name in LOG_FORMATS}


def measure(space: Workspace) -> Iterator[Row]:
    logs = prepare(space)
    list_pages(space)
    warm(*logs.values())
    ratios = []

    def row(question: Question) -> Row:
        ours, log = question.command(space), logs[question.log_format]
        peer = command("zcat", log) | readers(log)[question.name]
        our_cost, = costs(ours, [], space.runs)
        peer_cost = run_watched(peer, answer_of(peer))
        question.match.require_files(question.name, answer_of(ours), answer_of(peer))
        ratios.append(peer_cost.seconds / our_cost.seconds)
        return speed_row(question.name, our_cost, peer_cost, Bar())

    for question in QUESTIONS:
        yield attempt(question.name, lambda: row(question))
    yield {"work": f"geometric mean of {len(ratios)}", **Bar(goal=58).judge(geometric_mean(ratios))}
