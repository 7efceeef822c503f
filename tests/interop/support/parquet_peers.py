"""Running our programs, DuckDB and pyarrow for the tests of Parquet."""

import functools
import json
import os
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
# No peer has any business with a cloud, or with finding out whether it runs in one.
ENVIRONMENT = {**os.environ, "AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true",
               "PATH": f"{os.environ['BIN']}:{os.environ['PATH']}", "TZ": "UTC"}


def run(*command: str | Path, given: bytes = b"") -> bytes:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, env=ENVIRONMENT,
                          check=True).stdout


@functools.cache
def installed(package: str) -> Path:
    return Path(run(HERE.parent.parent / "tools/conda", package).decode().strip())


def json_lines(text: bytes) -> list[Any]:
    return [json.loads(line, parse_float=Decimal) for line in text.splitlines()]


def duckdb(statements: str) -> bytes:
    program = shutil.which(os.environ.get("DUCKDB") or "duckdb")
    return run(program or installed("duckdb-cli") / "bin/duckdb", "-init", os.devnull, "-batch",
               "-bail", "-c", f"SET autoinstall_known_extensions = false; {statements}")


def pyarrow(*arguments: str | Path) -> list[Any]:
    return json_lines(run(installed("pyarrow") / "bin/python", HERE / "in_pyarrow.py", *arguments))


def require_equal(what: str, ours: list[Any], theirs: list[Any]) -> None:
    for our_row, their_row in zip(ours, theirs):
        if our_row != their_row:
            sys.exit(f"{what}: we have {our_row}, and the peer has {their_row}")
    if not ours or len(ours) != len(theirs):
        sys.exit(f"{what}: we have {len(ours)} rows, and the peer has {len(theirs)}")
    print(f"{what}: {len(ours)} rows agree", flush=True)
