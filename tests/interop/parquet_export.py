"""DuckDB, pyarrow and Trino read what colparquet writes, and give colgroup's answers."""

import json
import os
import re
import sys
import tempfile
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from support.parquet_peers import duckdb, json_lines, pyarrow, require_equal, run
from support.trino import QueryFailed, Trino, running_trino


@dataclass
class Question:
    """In colgroup's words, which are also near enough to the peers' own."""

    keys: str
    aggregates: str
    equal: dict[str, str | int] = field(default_factory=dict)

    def pairs(self) -> list[list[str]]:
        return [aggregate.split(":") for aggregate in self.aggregates.split(",")]

    def conditions(self, sign: str) -> list[str]:
        return [f"{name} {sign} {value!r}" for name, value in self.equal.items()]

    def sql(self, table: str) -> str:
        terms = [f"count(DISTINCT {column})" if function == "distinct" else f"{function}({column})"
                 for function, column in self.pairs()]
        texts = [f"CAST({term} AS varchar)" for term in [*self.keys.split(","), *terms]]
        return (f"SELECT {', '.join(texts)} FROM {table} "
                f"WHERE {' AND '.join(['true', *self.conditions('=')])} GROUP BY {self.keys}")


# Each line is added by itself, so that the types widen from block to block.
AWKWARD = [
    b'{"time":"2024-02-29T23:59:59.9999Z","k":"a","n":1,"mixed":1,"huge":-1,"agent":"\xff\\t\\""}',
    b'{"time":"2024-03-01T00:00:00.001Z","k":"a","n":-0.125,"mixed":"007","agent":"\xc3\xa9"}',
    b'{"time":"2024-03-01T01:00:00Z","k":"b","huge":12345678901234567890.5,"late":3}',
    b'{"k":"b","n":9007199254740993,"mixed":2.50,"agent":"%s"}' % (b"z" * 100)]
QUESTIONS = {
    "alb": [Question("status,method", "count:time,sum:bytes,sum:duration,min:time,max:time,"
                     "distinct:ip,count:target_status_code,max:request_creation_time"),
            Question("url", "count:time,sum:received_bytes"),
            Question("agent", "count:time,distinct:trace_id,min:duration"),
            Question("host", "count:time,sum:bytes", {"url": "/", "status": 200})],
    "awkward": [Question("k", "sum:n,sum:huge,sum:late,min:time,max:time,distinct:mixed"),
                Question("mixed,agent", "count:k,min:n"),
                Question("k", "count:k", {"agent": "z" * 100}),
                Question("k", "count:k", {"agent": "é"})]}


def canonical(rows: list[Any], nkeys: int) -> list[Any]:
    """Keys as text; other numbers whatever their spelling, and times to the millisecond."""
    def of_aggregate(text: str) -> Decimal | str:
        if ":" not in text:
            return Decimal(text)
        match = re.match(r"(.{19})\.?(\d{0,3})", text)
        assert match is not None
        return f"{datetime.fromisoformat(match[1])}.{match[2]:0<3}"

    return sorted(([None if cell is None else str(cell) if i < nkeys else of_aggregate(str(cell))
                    for i, cell in enumerate(row)] for row in rows),
                  key=lambda row: repr(row[:nkeys]))


def require_answer(peer: str, name: str, question: Question, rows: list[Any]) -> None:
    conditions = [word for text in question.conditions("==") for word in ("-w", text)]
    ours = json_lines(run("colgroup", "--json", "-k", question.keys, "-a", question.aggregates,
                          *conditions, f"{name}.store"))
    nkeys = len(question.keys.split(","))
    # The sum of no values is 0 to colgroup, and null in SQL.
    blanks = [None] * nkeys + [0 if function == "sum" else None for function, _ in question.pairs()]
    rows = [[blank if cell is None else cell for cell, blank in zip(row, blanks, strict=True)]
            for row in rows]
    require_equal(f"{peer}, {name} by {question.keys}",
                  canonical([row.values() for row in ours], nkeys), canonical(rows, nkeys))


def export() -> None:
    run("logstore", "add", "alb.store", "-", given=run("loggen", "-f", "alb", "-n", "150000"))
    for line in AWKWARD:
        run("logstore", "add", "-f", "json", "awkward.store", "-", given=line + b"\n")
        run("colparquet", "-d", "awkward", "awkward.store")
    run("colparquet", "-d", "alb", "alb.store")
    for name in QUESTIONS:
        Path(f"{name}_file").mkdir()
        run("colparquet", "-o", f"{name}_file/all.parquet", f"{name}.store")


def ask_libraries() -> None:
    for name, questions in QUESTIONS.items():
        for question in questions:
            for kind, path, files in (("file", f"{name}_file", "*"), ("tree", name, "**/*")):
                query = question.sql(f"'{path}/{files}.parquet'")
                rows = json_lines(duckdb(f"COPY ({query}) TO '/dev/stdout' (FORMAT json, "
                                         "USE_TMP_FILE false)"))
                require_answer(f"DuckDB, {kind}", name, question, [row.values() for row in rows])
                asked = [question.keys.split(","), question.pairs(), [*question.equal.items()]]
                require_answer(f"pyarrow, {kind}", name, question,
                               pyarrow("answer", path, json.dumps(asked)))


def declare(trino: Trino, name: str) -> None:
    """With the columns and keys of the statement for Athena, in Trino's own dialect."""
    ddl = run("colparquet", "--ddl", f"s3://bucket/{name}", name).decode()
    columns, keys = ([f'"{column}" {kind.replace("string", "varchar")}'
                      for column, kind in re.findall(r"`(\w+)` (\w+(?:\(.*\))?)", part)]
                     for part in ddl.split("PARTITIONED BY"))
    key_names = [key.split('"')[1] for key in keys]
    for table, fields, more in ((f"{name}_file", columns, ""),
                                (name, columns + keys, f", partitioned_by = ARRAY{key_names}")):
        trino.query(f"CREATE TABLE hive.logs.{table} ({', '.join(fields)}) WITH (format = "
                    f"'PARQUET', external_location = '{Path(table).resolve().as_uri()}'{more})")
    trino.query(f"CALL hive.system.sync_partition_metadata('logs', '{name}', 'FULL')")


def check_pruning(trino: Trino) -> None:
    """The day is answered with another day's file ruined, which the whole table is not."""
    day = ("--since", "2026-01-07", "--until", "2026-01-08")
    ours = [*json_lines(run("colgroup", "--json", "-a", "count,sum:bytes", *day, "alb.store"))[0]
            .values()]
    Path("alb/year=2026/month=01/day=09/logcol.parquet").write_bytes(b"not Parquet at all")
    query = "SELECT count(*), sum(bytes) FROM hive.logs.alb"
    theirs = trino.query(f"{query} WHERE year = 2026 AND month = 1 AND day = 7")[0]
    require_equal("Trino, one partition and the rows that it read", [[*ours, ours[0]]],
                  [[*theirs, trino.rows_read]])
    try:
        trino.query(query)
    except QueryFailed:
        return
    sys.exit("Trino did not read the ruined file, so its pruning is not shown")


def check_instant(trino: Trino) -> None:
    query = "SELECT k FROM hive.logs.awkward WHERE time = TIMESTAMP '2024-03-01 00:00:00.001'"
    require_equal("Trino, one millisecond", [["a"]], trino.query(query))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        export()
        ask_libraries()
        with running_trino(Path(folder, "trino")) as trino:
            for name, questions in QUESTIONS.items():
                declare(trino, name)
                for question in questions:
                    for kind, table in (("file", f"{name}_file"), ("tree", name)):
                        require_answer(f"Trino, {kind}", name, question,
                                       trino.query(question.sql(f"hive.logs.{table}")))
            check_instant(trino)
            check_pruning(trino)


if __name__ == "__main__":
    main()
