"""colparquet --read has what pyarrow has, in the files of pyarrow, DuckDB and others."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support.parquet_peers import ENVIRONMENT, duckdb, pyarrow, require_equal, run

DUCKDB_ROWS = """
    SELECT i, i % 3 = 0 AS truth, (i - 5000)::SMALLINT AS small, (i * 400000)::UINTEGER AS unsigned,
           i / 7 AS real, (i / 7)::FLOAT AS float, (i / 8 - 9)::DECIMAL(9, 3) AS narrow,
           (i * -1e20)::DECIMAL(38, 5) AS wide, CASE WHEN i % 5 > 0 THEN 'é"' || i % 40 END AS few,
           md5(i::VARCHAR) AS many, md5(i::VARCHAR)::UUID AS id, DATE '1969-01-01' + i::INT AS day,
           TIME '00:00:00' + to_milliseconds(i * 999) AS clock,
           make_timestamp(i * 1234567891) AS local, make_timestamptz(i * -1234567891) AS instant,
           (['a', 'b'][i % 3])::ENUM('a', 'b') AS choice
    FROM range(10000) AS numbers(i)"""


def require_refusal(path: Path, cause: str) -> None:
    result = subprocess.run(["colparquet", "--read"], input=path.read_bytes(), env=ENVIRONMENT,
                            capture_output=True, check=False)
    if result.returncode != 1 or result.stdout or cause not in result.stderr.decode():
        sys.exit(f"{path}: not refused for {cause}: {result.stderr!r}")
    print(f"{path.name}: refused for {cause}")


def main() -> None:
    shared = sorted(Path(os.environ["SHARED"], "parquet").glob("*.parquet"))
    if not shared:
        print(f"skipped: {os.environ['SHARED']} has no parquet/")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        pyarrow("write", folder)
        for codec in ("uncompressed", "snappy", "gzip", "zstd"):
            duckdb(f"""COPY ({DUCKDB_ROWS}) TO 'duckdb-{codec}.parquet'
                       (COMPRESSION {codec}, ROW_GROUP_SIZE 4096)""")
        run("colparquet", "-o", "ours.parquet",
            given=run("logsplit", given=run("loggen", "-f", "alb", "-n", "3000")))
        for path in [*shared, *Path().glob("*.refused")]:
            if path.suffix == ".refused" or path.name.startswith("nested"):
                require_refusal(path, path.stem.removesuffix("_lists.snappy"))
        flat = [path for path in [*shared, *sorted(Path().glob("*.parquet"))]
                if not path.name.startswith("nested")]
        for path in flat:
            run("colparquet", "--read", "-o", f"{path.name}.jsonl", path)
        pairs = [str(name) for path in flat for name in (path, f"{path.name}.jsonl")]
        for path, (ours, theirs) in zip(flat, pyarrow("compare", *pairs), strict=True):
            require_equal(path.name, ours, theirs)
        require_equal("a file with no rows", [run("colparquet", "--read", "empty.pq")], [b""])


if __name__ == "__main__":
    main()
