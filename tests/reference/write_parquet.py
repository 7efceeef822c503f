"""write_parquet.py DIR: writes small Parquet files, by Apache Parquet's specification.

Each good-*.parquet holds the rows of good.jsonl. Each other one is named for what it has.
"""

import ctypes
import gzip
import json
import struct
import sys
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

Fields = dict[int, Any]
CODECS = {"none": 0, "snappy": 1, "gzip": 2, "zstd": 6}
BOOLEAN, INT32, INT64, INT96, FLOAT, DOUBLE, BYTES, FIXED = range(8)


class Long(int):
    """Thrift's i64. Any other int is an i32."""


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def thrift(value: Any) -> tuple[int, bytes]:
    if isinstance(value, bool):
        return 1 if value else 2, b""
    if isinstance(value, int):
        return 5 + isinstance(value, Long), varint(2 * value if value >= 0 else -2 * value - 1)
    if isinstance(value, bytes):
        return 8, varint(len(value)) + value
    if isinstance(value, list):
        items = [thrift(item) for item in value]
        return 9, (bytes([0xf0 + items[0][0]]) + varint(len(items))
                   + b"".join(item[1] for item in items))
    # Every field's number in its long form, which other writers seldom use.
    fields = [(number, *thrift(inner)) for number, inner in sorted(value.items())]
    return 12, b"".join(bytes([kind]) + varint(2 * n) + rest for n, kind, rest in fields) + b"\0"


def compress(codec: int, raw: bytes) -> bytes:
    if codec == CODECS["snappy"]:
        return varint(len(raw)) + (b"\xf4" + struct.pack("<H", len(raw) - 1) + raw if raw else b"")
    if codec == CODECS["gzip"]:
        return gzip.compress(raw[:1]) + gzip.compress(raw[1:])
    if codec == CODECS["zstd"]:
        room = ctypes.create_string_buffer(len(raw) + 100)
        size = ctypes.CDLL("libzstd.so.1").ZSTD_compress(
            room, ctypes.c_size_t(len(room)), raw, ctypes.c_size_t(len(raw)), 1)
        return room.raw[:size]
    return raw


def bits(numbers: list[int], width: int) -> bytes:
    whole = sum(number << (i * width) for i, number in enumerate(numbers))
    return whole.to_bytes((len(numbers) + 7) // 8 * width, "little")


def hybrid(numbers: list[int], width: int) -> bytes:
    """The first as a run, and the rest packed."""
    run = b"\2" + numbers[0].to_bytes((width + 7) // 8, "little") if numbers else b""
    return run + varint((len(numbers) + 6) // 8 * 2 + 1) + bits(numbers[1:], width)


def sized(content: bytes) -> bytes:
    return struct.pack("<I", len(content)) + content


@dataclass
class Column:
    name: str
    physical: int
    values: list[Any]
    element: Fields = field(default_factory=dict)

    def plain(self, values: list[Any]) -> bytes:
        if self.physical == BOOLEAN:
            return bits(values, 1)
        form = {INT32: "<i", INT64: "<q", FLOAT: "<f", DOUBLE: "<d"}.get(self.physical)
        return b"".join(struct.pack(form, value) if form else
                        sized(value) if self.physical == BYTES else value for value in values)


@dataclass
class Writer:
    """The overrides replace fields of page headers, of data pages' headers, and of the footer."""

    codec: int = 0
    version: int = 1
    has_dictionary: bool = False
    header: Fields = field(default_factory=dict)
    data: Fields = field(default_factory=dict)
    footer: Fields = field(default_factory=dict)

    def page(self, header: Fields, raw: bytes, verbatim: bytes = b"") -> bytes:
        stored = verbatim + compress(self.codec, raw)
        return thrift({2: len(verbatim + raw), 3: len(stored), **header, **self.header})[1] + stored

    def data_page(self, column: Column, values: list[Any], dictionary: list[Any]) -> bytes:
        present = [value for value in values if value is not None]
        is_optional = column.element.get(3, 1) == 1
        levels = hybrid([int(value is not None) for value in values], 1) * is_optional
        encoding, body = 0, column.plain(present)
        if dictionary:
            encoding = 2 if self.version == 1 else 8
            body = b"\x0b" + hybrid([dictionary.index(value) for value in present], 11)
        elif column.physical == BOOLEAN and self.version == 2:
            encoding, body = 3, sized(hybrid(present, 1))
        if self.version == 1:
            return self.page({1: 0, 5: {1: len(values), 2: encoding, 3: 3, 4: 3, **self.data}},
                             sized(levels) * is_optional + body)
        return self.page({1: 3, 8: {1: len(values), 2: len(values) - len(present), 3: len(values),
                                    4: encoding, 5: len(levels), 6: 0}}, body, levels)

    def chunk(self, column: Column, values: list[Any], offset: int) -> tuple[bytes, Fields]:
        """With a dictionary, the last page falls back to plain, as when one has grown full."""
        distinct = [value for value in dict.fromkeys(values) if value is not None]
        if not self.has_dictionary or column.physical == BOOLEAN:
            distinct = []
        first = self.page({1: 2, 7: {1: len(distinct), 2: 0}}, column.plain(distinct))
        first *= bool(distinct)
        pages = (first + self.data_page(column, values[:-1], distinct)
                 + self.data_page(column, values[-1:], []))
        meta = {1: column.physical, 2: [0, 3], 3: [column.name.encode()], 4: self.codec,
                5: Long(len(values)), 6: Long(len(pages)), 7: Long(len(pages)),
                9: Long(offset + len(first)), **({11: Long(offset)} if distinct else {})}
        return pages, {2: Long(0), 3: meta}

    def file(self, columns: list[Column], ngroups: int = 1) -> bytes:
        """Each group has all the values."""
        content, groups, rows = b"PAR1", [], len(columns[0].values)
        for _ in range(ngroups):
            chunks = []
            for column in columns:
                pages, chunk = self.chunk(column, column.values, len(content))
                content += pages
                chunks.append(chunk)
            groups.append({1: chunks, 2: Long(0), 3: Long(rows)})
        schema = [{4: b"schema", 5: len(columns)},
                  *({1: c.physical, 3: 1, 4: c.name.encode(), **c.element} for c in columns)]
        footer = thrift({1: 1, 2: schema, 3: Long(rows * ngroups), 4: groups, **self.footer})[1]
        return content + footer + struct.pack("<I", len(footer)) + b"PAR1"


def wide(number: int, size: int) -> bytes:
    return number.to_bytes(size, "big", signed=True)


# Each column with its values as JSON spells them.
GOOD = [
    (Column("truth", BOOLEAN, [True, None, False, True]), "true null false true"),
    (Column("int", INT32, [-1, 7, 7, 0], {3: 0}), "-1 7 7 0"),
    (Column("unsigned", INT64, [-1, None, 1, None], {6: 14}), "18446744073709551615 null 1 null"),
    (Column("long", INT64, [-2 ** 63, 2 ** 53 + 1, 0, 0]),
     "-9223372036854775808 9007199254740993 0 0"),
    (Column("float", FLOAT, [0.5, None, -2, float("inf")]), '0.5 null -2.0 "Infinity"'),
    (Column("double", DOUBLE, [0.1, 0.1 + 0.2, 1e300, None]),
     "0.1 0.30000000000000004 1e+300 null"),
    (Column('a"b', BYTES, [b"", "é\"\\\t".encode(), None, b"\xff\x1b"], {10: {1: {}}}),
     r'"" "é\"\\\t" null "\\xFF\u001b"'),
    (Column("narrow", INT32, [-5, 1250, None, 0], {6: 5, 7: 3, 8: 9}), "-0.005 1.250 null 0.000"),
    (Column("wide", FIXED, [wide(1 - 10 ** 38, 16), None, wide(1, 16), wide(-1, 16)],
            {2: 16, 10: {5: {1: 1, 2: 38}}}), f"-{'9' * 37}.9 null 0.1 -0.1"),
    (Column("day", INT32, [0, -1, 19787, None], {6: 6}),
     '"1970-01-01" "1969-12-31" "2024-03-05" null'),
    (Column("clock", INT32, [1, 86399999, None, None], {6: 7}),
     '"00:00:00.001" "23:59:59.999" null null'),
    (Column("utc", INT64, [-1, 1709632800120000, None, None], {10: {8: {1: True, 2: {2: {}}}}}),
     '"1969-12-31T23:59:59.999999Z" "2024-03-05T10:00:00.120000Z" null null'),
    (Column("old", INT96, [None, None, None, struct.pack("<qI", 5, 2440589)]),
     'null null null "1970-01-02T00:00:00.000000005"'),
    (Column("id", FIXED, [bytes(range(16)), None, None, None], {2: 16, 10: {14: {}}}),
     '"00010203-0405-0607-0809-0a0b0c0d0e0f" null null null'),
    (Column("nothing", BYTES, [None] * 4), "null null null null"),
]


def one(writer: Writer, element: Fields | None = None) -> bytes:
    return writer.file([Column("n", INT64, [1, 2, 2 ** 62], element or {})])


def cloudfront() -> bytes:
    """The rows of the sample in CloudFront's text, with every value a string."""
    sample = Path(__file__).parent.parent / "cli/samples/cloudfront.log"
    _, fields, *lines = sample.read_text().splitlines()
    names = fields.translate(str.maketrans("-(", "__", ")")).split()[1:]
    columns = zip(*(line.split("\t") for line in lines))
    return Writer(1, 1, True).file([
        Column(name, BYTES, [None if value == "-" else value.encode() for value in values], {6: 0})
        for name, values in zip(names, columns)])


def main() -> None:
    files = {
        "cloudfront": cloudfront(), "nested": one(Writer(), {3: 2}), "BROTLI": one(Writer(4)),
        "LZ4_RAW": one(Writer(7)), "DELTA_BINARY_PACKED": one(Writer(data={2: 5})),
        "BIT_PACKED": one(Writer(data={3: 4})), "FLOAT16": one(Writer(), {10: {15: {}}}),
        "INTERVAL": one(Writer(), {6: 21}), "encrypted": one(Writer(footer={8: {1: {}}})),
        "checksum": one(Writer(header={4: 1})), "MiB": one(Writer(6, header={2: 2 ** 31 - 1})),
        "surplus": one(Writer(data={1: 4})), "damaged": one(Writer(header={2: 9})),
        "9999": one(Writer(), {6: 9}),
        "counts": one(Writer(footer={3: Long(4)}))}
    for codec, version, has_dictionary in product(CODECS, (1, 2), (False, True)):
        files[f"good-{codec}-{version}-{has_dictionary}"] = Writer(
            CODECS[codec], version, has_dictionary).file([column for column, _ in GOOD], 2)
    for name, content in files.items():
        Path(sys.argv[1], name + ".parquet").write_bytes(content)
    rows = zip(*([f"{json.dumps(column.name)}:{text}" for text in texts.split()]
                 for column, texts in GOOD))
    lines = "".join("{" + ",".join(row) + "}\n" for row in rows)
    Path(sys.argv[1], "good.jsonl").write_bytes(lines.encode() * 2)


if __name__ == "__main__":
    main()
