"""Each feature through each way in, against DuckDB on Parquet or on the same text."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import duck
import foreign_text
from answers import EXACT, Match
from contest import duel
from process import Command, command, warm
from report import Bar, Row, attempt, speed_row
from workspace import Workspace

FEW_ROWS = 1000
# The table is long, so a command that takes a second runs once.
PATIENCE_SECONDS = 1.0
DICTIONARY = Path("ways.dict.gz")
# DuckDB reads torn lines, escapes and odd requests in its own way, so real logs go without them.
PLAIN_LINE = (r'^[^ ]+ [^ ]+ [^ ]+ \[[^]]+\] "[A-Z]+ /[]-~!#-[]* HTTP/[0-9.]+" '
              r'[0-9]{3} ([0-9]+|-) "[^"\]*" "[^"\]*"$')
WAYS = ("packed", "stdin", "chain", "directory", "store", "text", "gzip")
FOREIGN_WAYS = ("text", "gzip")
# A store keeps its rows day by day, which is not quite the log's order. These are for linesum.
SAME_LINES = Match(ignored=(2,))
SAME_NUMBER_OF_LINES = Match(ignored=(1, 2))


@dataclass(frozen=True)
class Feature:
    name: str
    argv: tuple[str, ...]
    # What the program before it in a chain passes on; all columns if empty.
    columns: str
    # With none, the answer is the log, and the peer is zcat.
    sql: str | None
    # Set where the answer has a line for each row.
    from_store: Match | None = None


FEATURES = (
    Feature("count", ("colcount", "-k", "status"), "status",
            "SELECT count(*) AS n, status FROM log GROUP BY status ORDER BY n DESC, status"),
    Feature("sum", ("colsum", "-c", "bytes"), "bytes", "SELECT sum(bytes) FROM log"),
    Feature("group", ("colgroup", "-k", "hour(time),status", "-a", "count,sum:bytes"),
            "time,status,bytes",
            """SELECT date_trunc('hour', time), status, count(*), sum(bytes) FROM log
               GROUP BY ALL ORDER BY 1, 2"""),
    Feature("filter", ("colfilter", "-t", "-c", "time,url", "status >= 400"), "time,url,status",
            "SELECT time, url FROM log WHERE status >= 400", SAME_LINES),
    Feature("cat", ("colcat", "-c", "time,url,status,bytes"), "time,url,status,bytes",
            "SELECT time, url, status, bytes FROM log", SAME_LINES),
    Feature("top 10", ("colcount", "-k", "url", "-n", "10"), "url",
            "SELECT count(*) AS n, url FROM log GROUP BY 2 ORDER BY n DESC, 2 LIMIT 10"),
    Feature("dict", ("coldict", "-t", "-k", "url", "-c", "url", str(DICTIONARY)), "url",
            """WITH rows AS MATERIALIZED (SELECT url, row_number() OVER () AS n FROM log)
               SELECT id FROM rows JOIN (SELECT url, row_number() OVER (ORDER BY min(n)) - 1 AS id
                                         FROM rows GROUP BY url) USING (url)
               ORDER BY n""", SAME_NUMBER_OF_LINES),
    Feature("paste", ("colpaste", "-t", "-c", "status,bytes_2"), "status,bytes",
            "SELECT a.status, b.bytes FROM log a POSITIONAL JOIN log b", SAME_LINES),
    Feature("info", ("colinfo",), "time", "SELECT count(*) FROM log"),
    Feature("join", ("logjoin",), "", None, SAME_LINES),
)


@dataclass(frozen=True)
class Sample:
    name: str
    log: Path
    gzipped: Path
    parquets: list[Path]
    # By way.
    foreign: dict[str, Path]


def _sample(space: Workspace, name: str, log: Path) -> Sample:
    text = foreign_text.export(space, log)
    return Sample(name, log, space.gzipped(log), duck.parquets_of(space, "combined", log),
                  {"text": text, "gzip": space.gzipped(text)})


def prepare(space: Workspace) -> list[Sample]:
    logs = {f"{FEW_ROWS:,}": space.generated_log("combined", FEW_ROWS)}
    for name, log in space.real_logs().items():
        logs[name] = space.derived(log, ".plain", command("grep", "-aE", PLAIN_LINE, log))
    logs[f"{space.rows:,}"] = space.generated_log("combined")
    return [_sample(space, name, log) for name, log in logs.items()]


def _input(space: Workspace, sample: Sample, way: str) -> Path:
    maker = {"directory": space.directory, "store": space.store}.get(way, space.packed)
    return sample.foreign.get(way) or maker(sample.log)


def _ours(space: Workspace, feature: Feature, way: str, source: Path) -> Command:
    feeder = None
    if way == "stdin":
        feeder = command("cat", source)
    elif way == "chain":
        choice = ("-c", feature.columns) if feature.columns else ()
        feeder = space.logcol("colcat", "-z", *choice, source)
    arguments: list[str | Path] = ["--header-in"] if way in FOREIGN_WAYS else []
    arguments.append(source if feeder is None else "-")
    if feature.name == "paste":
        arguments.append(source)
    ours = space.logcol(*feature.argv, *arguments)
    if feature.name == "dict":
        ours = ours.making(DICTIONARY)
    elif feature.name == "info":
        ours |= command("mawk", '$1 == "time" { print $3 }')
    return ours if feeder is None else feeder | ours


def _peers(sample: Sample, feature: Feature, way: str) -> list[Command]:
    if feature.sql is None:
        return [command("zcat", sample.gzipped)]
    tables = ([foreign_text.duck_table(sample.foreign[way])] if way in FOREIGN_WAYS
              else map(duck.literal, sample.parquets))
    return [duck.answer_from(table, feature.sql) for table in tables]


def _table(space: Workspace, sample: Sample) -> Iterator[Row]:
    ratios = []

    def row(work: str, feature: Feature, way: str, source: Path) -> Row:
        ours, peers, match = _ours(space, feature, way, source), _peers(sample, feature, way), EXACT
        if feature.from_store is not None:
            ours, peers = space.fingerprinted(ours), list(map(space.fingerprinted, peers))
            match = feature.from_store if way == "store" else EXACT
        our_cost, peer_cost = duel(work, ours, peers, space.runs, match, PATIENCE_SECONDS)
        ratios.append(peer_cost.seconds / our_cost.seconds)
        return speed_row(work, our_cost, peer_cost, Bar(goal=1 if feature.sql is None else 2))

    warm(sample.gzipped, *sample.parquets)
    for way in WAYS:
        source = _input(space, sample, way)
        warm(source)
        for feature in FEATURES:
            if feature.sql is not None or way not in FOREIGN_WAYS:
                work = f"{sample.name}: {way}: {feature.name}"
                yield attempt(work, lambda: row(work, feature, way, source))
    yield {"work": f"{sample.name}: geometric mean", **Bar().judge(geometric_mean(ratios))}


def measure(space: Workspace) -> Iterator[Row]:
    for sample in prepare(space):
        yield from _table(space, sample)
