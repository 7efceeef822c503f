"""What pyarrow is asked to do. It runs in pyarrow's own Python, and prints JSON lines.

  answer PATH QUESTION  groups a file or a tree
  write DIR             writes files of every type, codec and kind of page
  compare FILE JSONL... for each pair, prints its rows as pyarrow has them and as the lines do
"""

import importlib
import json
import random
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import product
from pathlib import Path
from typing import Any

pa = importlib.import_module("pyarrow")
pq = importlib.import_module("pyarrow.parquet")

ROWS = 3000
FUNCTIONS = {"sum": "sum", "min": "min", "max": "max", "count": "count",
             "distinct": "count_distinct"}


def answer(path: str, text: str) -> None:
    keys, aggregates, equal = json.loads(text)
    table = pq.read_table(path, filters=[(name, "==", value) for name, value in equal] or None,
                          page_checksum_verification=True)
    table.validate(full=True)
    wanted = [(column, FUNCTIONS[function]) for function, column in aggregates]
    for row in table.group_by(keys).aggregate(wanted).to_pylist():
        print(json.dumps([row[key] for key in keys] + [row[f"{c}_{f}"] for c, f in wanted],
                         default=str))


def every_type() -> Any:
    chance = random.Random(7)

    def column(kind: Any, make: Any) -> Any:
        return pa.array([None if chance.random() < 0.2 else make() for _ in range(ROWS)], kind)

    def between(least: int, beyond: int) -> Any:
        return lambda: chance.choice([least, beyond - 1, chance.randrange(least, beyond)])

    def decimal(digits: int, scale: int) -> Any:
        units = between(1 - 10 ** digits, 10 ** digits)
        return column(pa.decimal128(digits, scale), lambda: Decimal(f"{units()}e-{scale}"))

    columns = {
        "truth": column(pa.bool_(), lambda: chance.random() < 0.5),
        "float": column(pa.float32(), chance.random),
        "double": column(pa.float64(), lambda: chance.choice(
            [chance.uniform(-1, 1) * 10.0 ** chance.randrange(-300, 300), float("nan"), 1e17])),
        "text": column(pa.string(), lambda: "".join(
            chance.choices('ab"\\\n\0\x7f\x85é😀', k=chance.randrange(6)))),
        "fixed": column(pa.binary(2), lambda: chance.choice([b"ab", b"\xff\0"])),
        "day": column(pa.date32(), between(-700000, 2900000)),
        "clock": column(pa.time64("us"), between(0, 86400 * 10 ** 6)),
        "nothing": pa.nulls(ROWS),
        **{f"decimal{digits}": decimal(digits, digits // 3) for digits in (4, 18, 25, 38)},
        **{f"int{n}": column(f"int{n}", between(-2 ** (n - 1), 2 ** (n - 1))) for n in (8, 32, 64)},
        **{f"uint{n}": column(f"uint{n}", between(0, 2 ** n)) for n in (16, 32, 64)},
        **{f"{unit}_{zone}": column(pa.timestamp(unit, zone), between(-10 ** 12, 10 ** 14))
           for unit in ("ms", "us", "ns") for zone in (None, "UTC")}}
    return pa.table(columns).append_column(pa.field("row", pa.int64(), False), [range(ROWS)])


def write(folder: str) -> None:
    table = every_type()
    for codec, version, dictionary in product(("none", "snappy", "gzip", "zstd"), ("1.0", "2.0"),
                                              (False, True)):
        pq.write_table(table, f"{folder}/pyarrow-{codec}-{version}-{dictionary}.parquet",
                       compression=codec, data_page_version=version, use_dictionary=dictionary,
                       row_group_size=2000, data_page_size=1000, write_batch_size=300,
                       dictionary_pagesize_limit=2000, write_page_checksum=True,
                       store_decimal_as_integer=dictionary, store_schema=False)
    pq.write_table(table.slice(0, 0), f"{folder}/empty.pq")
    for name, options in {"BROTLI": {"compression": "brotli"}, "LZ4_RAW": {"compression": "lz4"},
                          "DELTA_BYTE_ARRAY": {"use_dictionary": False, "column_encoding": {
                              "text": "DELTA_BYTE_ARRAY"}}}.items():
        pq.write_table(table, f"{folder}/{name}.refused", **options)
    pq.write_table(pa.table({"a": [{"b": 1}]}), f"{folder}/nested.refused")


def of_pyarrow(column: Any) -> list[Any]:
    if pa.types.is_timestamp(column.type):
        step = {"ms": 10 ** 6, "us": 1000, "ns": 1}[column.type.unit]
        return [None if count is None else (count * step, column.type.tz is not None)
                for count in column.cast(pa.int64()).to_pylist()]
    return list(column.to_pylist())


def of_json(value: Any, like: Any) -> Any:
    """Ours, as the kind of value that pyarrow has in its place."""
    if value is None:
        return None
    if isinstance(like, tuple):
        whole, fraction = value.removesuffix("Z").split(".")
        seconds = (datetime.fromisoformat(whole) - datetime(1970, 1, 1)) // timedelta(seconds=1)
        return seconds * 10 ** 9 + int(fraction.ljust(9, "0")), value.endswith("Z")
    if isinstance(like, (date, time)):
        return type(like).fromisoformat(value)
    return type(like)(value) if isinstance(like, (float, Decimal)) else value


def comparable(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace").replace("\\xff", "\\xFF")
    return str(value)


def compare(*paths: str) -> None:
    for parquet, lines in zip(paths[::2], paths[1::2]):
        table = pq.ParquetFile(parquet).read()
        columns = map(of_pyarrow, table.columns)
        theirs = [dict(zip(table.column_names, row)) for row in zip(*columns)]
        ours = [json.loads(line, parse_float=Decimal) for line in Path(lines).open("rb")]
        for row, like in zip(ours, theirs):
            row.update({name: of_json(value, like[name]) for name, value in row.items()})
        print(json.dumps([[[(name, value is None, comparable(value)) for name, value in row.items()]
                           for row in rows] for rows in (ours, theirs)]))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
