"""DuckDB as the peer: finding it, and its best way to load logs and give answers."""

import functools
import os
import re
import shutil
from pathlib import Path

from process import Command, Failure, command, output_of
from workspace import THREADS, Workspace

# Resolved on import, before the benchmark moves to its scratch directory.
CHOSEN = os.environ.get("DUCKDB") or "duckdb"
FOUND = shutil.which(CHOSEN)
PROGRAM = Path(FOUND).absolute() if FOUND else None
CONDA = Path(__file__).resolve().parent.parent / "tools/conda"

CODECS = ("snappy", "zstd")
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


def _columns(names: str, **types: str) -> str:
    """For read_csv and read_json: text, but for the names listed under a type."""
    typed = {name: kind for kind, listed in types.items() for name in listed.split()}
    return ", ".join(f"{name}: '{typed.get(name, 'VARCHAR')}'" for name in names.split())


# DuckDB only splits the wide formats into typed fields, and finds the method to be compared by.
# It is spared what logsplit does besides: ports, hosts, escapes, whole URLs and durations.
ALB_COLUMNS = _columns(
    """type time elb client target request_time target_time response_time status target_status
    received_bytes bytes request agent ssl_cipher ssl_protocol target_group_arn trace_id
    domain_name chosen_cert_arn matched_rule_priority request_creation_time actions_executed
    redirect_url error_reason target_port_list target_status_code_list classification
    classification_reason conn_trace_id transformed_host transformed_uri transform_status
    ip_address target_error_code elb_error_code""",
    TIMESTAMP="time request_creation_time", DECIMAL="request_time target_time response_time",
    SMALLINT="status target_status", INTEGER="matched_rule_priority", BIGINT="received_bytes bytes")
ALB = f"""
    SELECT *, request[:strpos(request, ' ') - 1] AS method
    FROM read_csv($log, auto_detect = false, header = false, delim = ' ', quote = '"',
        nullstr = '-', columns = {{{ALB_COLUMNS}}})"""

CLOUDFRONT_COLUMNS = _columns(
    """day clock location bytes ip method cs_host stem status referer agent query cookie cache
    request_id host scheme cs_bytes duration forwarded_for ssl_protocol ssl_cipher response_result
    protocol fle_status fle_fields port first_byte detailed_result content_type content_length
    range_start range_end""",
    DATE="day", TIME="clock", SMALLINT="status", INTEGER="port", DECIMAL="duration first_byte",
    BIGINT="bytes cs_bytes content_length range_start range_end")
CLOUDFRONT = rf"""
    SELECT day + clock AS time, * EXCLUDE (day, clock)
    FROM read_csv($log, auto_detect = false, header = false, skip = 2, delim = '\t', quote = '',
        escape = '', nullstr = '-', columns = {{{CLOUDFRONT_COLUMNS}}})"""

JSON_COLUMNS = _columns(
    """time request_id remote_addr remote_user host request_method request_uri server_protocol
    status body_bytes_sent http_referer http_user_agent request_time upstream_cache_status""",
    TIMESTAMP="time", SMALLINT="status", BIGINT="body_bytes_sent", DECIMAL="request_time")
JSON = f"""
    SELECT * RENAME (request_method AS method, body_bytes_sent AS bytes)
    FROM read_json($log, format = 'newline_delimited', columns = {{{JSON_COLUMNS}}})"""

# By loggen's name for the format.
READERS = {"combined": COMBINED, "timed": TIMED, "alb": ALB, "cloudfront": CLOUDFRONT, "json": JSON}


@functools.cache
def program() -> Path:
    if PROGRAM is not None:
        return PROGRAM
    if CHOSEN != "duckdb":
        raise Failure(f"DUCKDB={CHOSEN}: no such program")
    prefix = output_of(command(CONDA, "duckdb-cli")).rstrip(b"\n")
    return Path(os.fsdecode(prefix), "bin/duckdb")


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


def ingested(log: Path) -> Path:
    return Path(f"{log.name}.parquet")


def ingest(log_format: str, log: Path) -> Command:
    """The peer of all that reads a log, so that it is timed only once."""
    return convert(log_format, log, ingested(log), "zstd", in_order=False).making(ingested(log))


def parquet_of(space: Workspace, log_format: str, log: Path, codec: str) -> Path:
    maker = convert(log_format, log, Path("/dev/stdout"), codec, in_order=True)
    return space.derived(log, f".{codec}.parquet", maker)


def parquets_of(space: Workspace, log_format: str, log: Path) -> list[Path]:
    return [parquet_of(space, log_format, log, codec) for codec in CODECS]


def answer_from(table: str, query: str) -> Command:
    """For a query on "log". A view would make DuckDB read a Parquet footer once more."""
    return answer(re.sub(r"\b(FROM|JOIN) log\b", lambda found: f"{found[1]} {table}", query))
