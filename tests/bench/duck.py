"""DuckDB as the peer: finding it, and its best way to load logs and give answers."""

import functools
import os
import shutil
from pathlib import Path

from process import Command, Failure, command, run
from workspace import THREADS, Workspace

# Resolved on import, before the benchmark moves to its scratch directory.
CHOSEN = os.environ.get("DUCKDB") or "duckdb"
FOUND = shutil.which(CHOSEN)
PROGRAM = Path(FOUND or ".build/duckdb/bin/duckdb").absolute()

SETTINGS = f"SET threads = {THREADS}; SET autoinstall_known_extensions = false;"

# Splitting at spaces is three to four times as fast as a regular expression. The CASEs keep
# the rare work off the usual row. Strict mode would refuse Apache's \xHH.
COMBINED = r"""
    SELECT CASE WHEN zone = '+0000]' THEN stamp
                ELSE stamp - to_minutes(zone[1:5]::INT // 100 * 60 + zone[1:5]::INT % 100)
           END AS time,
           ip, ident, "user", words[1] AS method,
           CASE WHEN len(words) = 3 THEN words[2] ELSE array_to_string(words[2:-2], ' ') END AS url,
           words[-1] AS protocol, status, coalesce(bytes, 0) AS bytes, referer, agent
    FROM (SELECT *, string_split(request, ' ') AS words
          FROM read_csv($log, auto_detect = false, header = false, delim = ' ', quote = '"',
              escape = '\', nullstr = '-', strict_mode = false,
              timestampformat = '[%d/%b/%Y:%H:%M:%S',
              columns = {ip: 'VARCHAR', ident: 'VARCHAR', "user": 'VARCHAR', stamp: 'TIMESTAMP',
                  zone: 'VARCHAR', request: 'VARCHAR', status: 'SMALLINT', bytes: 'BIGINT',
                  referer: 'VARCHAR', agent: 'VARCHAR'}))"""

TIMED = r"""
    FROM read_csv($log, auto_detect = false, header = true, delim = '\t', quote = '', escape = '',
        columns = {time: 'TIMESTAMP', ip: 'VARCHAR', host: 'VARCHAR', method: 'VARCHAR',
            url: 'VARCHAR', status: 'SMALLINT', bytes: 'BIGINT', referer: 'VARCHAR',
            agent: 'VARCHAR', duration: 'DECIMAL(9, 3)', cache: 'VARCHAR'})"""

# By loggen's name for the format.
READERS = {"combined": COMBINED, "timed": TIMED}


@functools.cache
def program() -> Path:
    if not PROGRAM.exists():
        if CHOSEN != "duckdb":
            raise Failure(f"DUCKDB={CHOSEN}: no such program")
        if shutil.which("micromamba") is None:
            raise Failure("DuckDB is needed: set DUCKDB, put duckdb on PATH, or install micromamba")
        prefix = PROGRAM.parent.parent
        print(f"installing duckdb-cli in {prefix}")
        run(command("micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "duckdb-cli"))
    return PROGRAM


def literal(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def execute(statements: str) -> Command:
    return command(program(), "-init", os.devnull, "-batch", "-bail", "-c",
                   f"{SETTINGS} {statements}")


def answer(query: str, setup: str = "") -> Command:
    """Prints TSV as logcol does. COPY is faster at that than the shell's own printing."""
    return execute(rf"""{setup} COPY ({query}) TO '/dev/stdout' (FORMAT csv, HEADER false,
        DELIMITER '\t', QUOTE '', ESCAPE '', TIMESTAMPFORMAT '%Y-%m-%dT%H:%M:%SZ',
        USE_TMP_FILE false)""")


def convert(log_format: str, log: Path, parquet: Path, codec: str, in_order: bool) -> Command:
    """Out of order is about a tenth faster; in order is smaller, and better to query."""
    rows = READERS[log_format].replace("$log", literal(log))
    return execute(f"""SET preserve_insertion_order = {in_order};
        COPY ({rows}) TO {literal(parquet)}
        (FORMAT parquet, COMPRESSION {codec}, USE_TMP_FILE false)""")


def parquet_of(space: Workspace, log_format: str, log: Path, codec: str) -> Path:
    maker = convert(log_format, log, Path("/dev/stdout"), codec, in_order=True)
    return space.derived(log, f".{codec}.parquet", maker)
