"""Run pipelines with no shell between, for their output, wall time or peak memory."""

import os
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

NOWHERE = Path(os.devnull)
ENVIRONMENT = {**os.environ, "LC_ALL": "C", "TZ": "UTC"}
# A command is not run again once it has had this long.
PATIENCE_SECONDS = 5.0
# Short commands are noisy and cheap, so they get up to ten times the runs to fill this.
SHORT_SECONDS = 0.1


class Failure(Exception):
    """The benchmark cannot go on, and the message says why."""


@dataclass(frozen=True)
class Command:
    """A pipeline. Each stage starts with the full path of its program."""

    stages: tuple[tuple[str, ...], ...]
    stdin: Path = NOWHERE
    # A file or directory that each run must make afresh.
    product: Path | None = None

    def __or__(self, other: "Command") -> "Command":
        return replace(self, stages=self.stages + other.stages,
                       product=self.product or other.product)

    def reading(self, path: Path) -> "Command":
        return replace(self, stdin=path)

    def making(self, path: Path) -> "Command":
        return replace(self, product=path)

    def __str__(self) -> str:
        stages = [shlex.join(stage) for stage in self.stages]
        if self.stdin != NOWHERE:
            stages[0] += f" < {shlex.quote(str(self.stdin))}"
        return " | ".join(stages)


def command(program: str | Path, *arguments: str | Path) -> Command:
    # Looked up here, so that searching PATH is never timed.
    found = shutil.which(program)
    if found is None:
        raise Failure(f"{program}: no such program")
    return Command(((os.path.abspath(found), *map(str, arguments)),))


def _spawn(argv: Sequence[str], descriptors: Sequence[int]) -> int:
    """Unlike fork, posix_spawn costs the same however large this process has grown."""
    actions = [(os.POSIX_SPAWN_DUP2, old, new) for new, old in enumerate(descriptors)]
    return os.posix_spawn(argv[0], list(argv), ENVIRONMENT, file_actions=actions)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def warm(*paths: Path) -> None:
    """Brings files and directories into the page cache, and ends any writing that is under way."""
    run(command("find", *paths, "-type", "f", "-exec", "cat", "{}", "+"))
    os.sync()


def run(pipeline: Command, output: Path = NOWHERE) -> float:
    """Return the seconds from the first stage's start to the last exit."""
    if pipeline.product is not None:
        _remove(pipeline.product)
    with open(output, "wb") as sink, tempfile.TemporaryFile() as messages:
        source = os.open(pipeline.stdin, os.O_RDONLY)
        children = []
        start = time.perf_counter()
        for stage in pipeline.stages[:-1]:
            reader, writer = os.pipe()
            children.append(_spawn(stage, (source, writer, messages.fileno())))
            os.close(source)
            os.close(writer)
            source = reader
        children.append(_spawn(pipeline.stages[-1], (source, sink.fileno(), messages.fileno())))
        os.close(source)
        codes = [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
        seconds = time.perf_counter() - start
        if any(codes):
            messages.seek(0)
            said = messages.read().decode(errors="replace").rstrip()
            raise Failure(f"exit {' | '.join(map(str, codes))} from {pipeline}\n{said}")
    return seconds


def output_of(pipeline: Command) -> bytes:
    with tempfile.NamedTemporaryFile() as output:
        run(pipeline, Path(output.name))
        return output.read()


def first_stage_messages(pipeline: Command, *options: str) -> str:
    """What the first stage says on stderr when given these options as well."""
    program, *arguments = pipeline.stages[0]
    with open(pipeline.stdin, "rb") as source:
        return subprocess.run([program, *options, *arguments], stdin=source, env=ENVIRONMENT,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True,
                              check=False).stderr


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def run_watched(pipeline: Command, output: Path = NOWHERE) -> Cost:
    """The peak is the sum of the stages' peak resident sizes.

    Linux starts a child's peak at its parent's size, so each stage is the child of GNU time,
    which is tiny. That adds a process: take short times from run().
    """
    with tempfile.NamedTemporaryFile() as peaks:
        watcher = command("time", "-f", "%M", "-a", "-o", peaks.name).stages[0]
        stages = tuple(watcher + stage for stage in pipeline.stages)
        seconds = run(replace(pipeline, stages=stages), output)
        return Cost(seconds, sum(int(kib) for kib in peaks) * 1024)


def best_seconds(pipelines: Sequence[Command], runs: int, so_far: Sequence[float] = (),
                 patience: float = PATIENCE_SECONDS) -> list[float]:
    """They take turns, so that a busy spell on the machine falls on all alike.

    so_far has the time of a run that each has already had.
    """
    times = [[seconds] for seconds in so_far or list(map(run, pipelines))]
    for turn in range(1, 10 * runs):
        for pipeline, taken in zip(pipelines, times):
            if sum(taken) < (patience if turn < runs else SHORT_SECONDS):
                taken.append(run(pipeline))
    return [min(taken) for taken in times]
