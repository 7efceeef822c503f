"""Set our command against a peer's, for equal answers, time and memory."""

from collections.abc import Sequence
from pathlib import Path

from answers import EXACT, Match
from process import PATIENCE_SECONDS, Command, Cost, best_seconds, run, run_watched
from workspace import digest

OUR_ANSWER = Path("ours.out")
PEER_ANSWER = Path("peer.out")
# A peer that starts this many times as slow as another gets no more runs.
HOPELESS = 1.25

# No command is measured twice, whichever tables it stands in.
_costs: dict[Command, Cost] = {}


def answer_of(pipeline: Command) -> Path:
    """Where costs() left its output."""
    return Path(digest(str(pipeline).encode()) + ".out")


def costs(ours: Command, peers: Sequence[Command], runs: int,
          patience: float = PATIENCE_SECONDS) -> list[Cost]:
    """The first run of each gives its answer and its peak, so a slow one needs no other."""
    first = {pipeline: run_watched(pipeline, answer_of(pipeline))
             for pipeline in (ours, *peers) if pipeline not in _costs}
    _costs.update(first)
    fastest = min((_costs[peer].seconds for peer in peers), default=0)
    hopeful = [pipeline for pipeline, cost in first.items()
               if pipeline == ours or cost.seconds < HOPELESS * fastest]
    so_far = [first[pipeline].seconds for pipeline in hopeful]
    for pipeline, seconds in zip(hopeful, best_seconds(hopeful, runs, so_far, patience)):
        _costs[pipeline] = Cost(seconds, first[pipeline].peak_bytes)
    return [_costs[pipeline] for pipeline in (ours, *peers)]


def race(ours: Command, peers: Sequence[Command], runs: int,
         patience: float = PATIENCE_SECONDS) -> tuple[Cost, Cost]:
    """Our cost, and that of the fastest peer. The caller checks the answers."""
    our_cost, *peer_costs = costs(ours, peers, runs, patience)
    return our_cost, min(peer_costs, key=lambda cost: cost.seconds)


def duel(work: str, ours: Command, peers: Sequence[Command], runs: int, match: Match = EXACT,
         patience: float = PATIENCE_SECONDS) -> tuple[Cost, Cost]:
    """A race in which every peer must print our answer."""
    result = race(ours, peers, runs, patience)
    for peer in peers:
        match.require_files(work, answer_of(ours), answer_of(peer))
    return result


def require_agreement(work: str, ours: Command, peer: Command, match: Match) -> None:
    run(ours, OUR_ANSWER)
    run(peer, PEER_ANSWER)
    match.require_files(work, OUR_ANSWER, PEER_ANSWER)
