"""colcount and colgroup on another tool's TSV, against the best of mawk, datamash and Miller."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import foreign_text
from answers import ANY_ORDER
from contest import duel
from process import Command, Cost, command, warm
from report import Bar, Row, attempt, speed_row
from workspace import Workspace

# Miller would take minutes over all the rows, so a heat on this many picks who runs.
HEAT_ROWS = 1_000_000


@dataclass(frozen=True)
class Work:
    """The peers are spared putting their groups in order."""

    name: str
    argv: tuple[str, ...]
    awk: str
    # What cut passes on, which makes datamash's sorting much faster, and then its operations.
    fields: str
    datamash: str
    miller: str


def _count(name: str) -> Work:
    field = list(foreign_text.COLUMNS).index(name) + 1
    return Work(f"colcount -k {name}", ("colcount", "-k", name),
                f"NR > 1 {{ n[${field}]++ }} END {{ for (key in n) print n[key], key }}",
                str(field), "-g 1 count 1", f"count -g {name} then reorder -f count")


WORKS = (
    _count("status"),
    _count("url"),
    Work("colgroup -k status", ("colgroup", "-k", "status", "-a", "count,sum:bytes"),
         r"""NR > 1 { n[$3]++; sum[$3] += $4 }
             END { for (key in n) printf "%s\t%d\t%.0f\n", key, n[key], sum[key] }""",
         "3,4", "-g 1 count 1 sum 2", "stats1 -a count,sum -f bytes -g status"),
)


def _peers(work: Work, text: Path) -> dict[str, Command]:
    def fed(reader: Command) -> Command:
        return command("zcat", text) | reader if text.suffix == ".gz" else reader.reading(text)

    datamash = (command("cut", "-f", work.fields)
                | command("datamash", "--header-in", "-s", *work.datamash.split()))
    if work.argv[0] == "colcount":
        datamash |= command("datamash", "reverse")
    return {"mawk": fed(command("mawk", "-F", "\t", "-v", "OFS=\t", work.awk)),
            "datamash": fed(datamash),
            "Miller": command("mlr", "--tsv", "--headerless-tsv-output", *work.miller.split(),
                              text)}


def _row(space: Workspace, name: str, work: Work, text: Path, head: Path) -> Row:
    def contest(source: Path, peer: Command, runs: int) -> tuple[Cost, Cost]:
        return duel(name, space.logcol(*work.argv, "--header-in", source), [peer], runs, ANY_ORDER)

    heat = {tool: contest(head, peer, 1)[1].seconds for tool, peer in _peers(work, head).items()}
    best = min(heat, key=lambda tool: heat[tool])
    final = contest(text, _peers(work, text)[best], space.runs)
    return {**speed_row(name, *final, Bar(goal=3)), "note": best}


def prepare(space: Workspace) -> dict[str, tuple[Path, Path]]:
    text = foreign_text.export(space, space.generated_log("combined"))
    head = space.derived(text, ".head", command("head", "-n", str(HEAT_ROWS), text))
    return {"text": (text, head), "gzip": (space.gzipped(text), space.gzipped(head))}


def measure(space: Workspace) -> Iterator[Row]:
    for kind, (text, head) in prepare(space).items():
        warm(text, head)
        for work in WORKS:
            name = f"{work.name}, {kind}"
            yield attempt(name, lambda: _row(space, name, work, text, head))
