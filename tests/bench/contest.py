"""Set our command against a peer's: equal answers first, then time and memory."""

from collections.abc import Sequence
from pathlib import Path

from answers import Match
from process import Command, Cost, best_seconds, run, run_watched

OUR_ANSWER = Path("ours.out")
PEER_ANSWER = Path("peer.out")


def race(ours: Command, peers: Sequence[Command], runs: int) -> tuple[Cost, Cost]:
    """Our cost, and that of the fastest peer. The caller has checked the answers."""
    our_seconds, *peer_seconds = best_seconds([ours, *peers], runs)
    fastest = peers[peer_seconds.index(min(peer_seconds))]
    return (Cost(our_seconds, run_watched(ours).peak_bytes),
            Cost(min(peer_seconds), run_watched(fastest).peak_bytes))


def require_agreement(work: str, ours: Command, peer: Command, match: Match) -> None:
    run(ours, OUR_ANSWER)
    run(peer, PEER_ANSWER)
    match.require_files(work, OUR_ANSWER, PEER_ANSWER)
