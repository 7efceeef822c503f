"""read_parquet.py FILE...: prints what colparquet wrote, by Apache Parquet's specification.

The first line has each column's name and type, which all files must share; then come the rows,
with tabs between the values and NULL for a null. Sizes, checksums and statistics are checked.
"""

import ctypes
import io
import struct
import sys
import zlib
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

Fields = dict[int, Any]
ZSTD = ctypes.CDLL("libzstd.so.1")


def varint(source: io.BytesIO) -> int:
    byte = source.read(1)[0]
    return byte if byte < 128 else byte - 128 + 128 * varint(source)


def thrift(source: io.BytesIO, kind: int = 12) -> Any:
    if kind in (1, 2):
        return kind == 1
    if kind in (5, 6):
        number = varint(source)
        return number // 2 if number % 2 == 0 else -(number + 1) // 2
    if kind == 8:
        return source.read(varint(source))
    if kind == 9:
        count, inner = divmod(source.read(1)[0], 16)
        return [thrift(source, inner) for _ in range(varint(source) if count == 15 else count)]
    assert kind == 12
    fields: Fields = {}
    while header := source.read(1)[0]:
        fields[max(fields, default=0) + header // 16] = thrift(source, header % 16)
    return fields


def hybrid(source: io.BytesIO, width: int, count: int) -> list[int]:
    numbers: list[int] = []
    while len(numbers) < count:
        length, is_packed = divmod(varint(source), 2)
        if not is_packed:
            numbers += [int.from_bytes(source.read((width + 7) // 8), "little")] * length
        for _ in range(length * is_packed):
            eight = int.from_bytes(source.read(width), "little")
            numbers += [eight >> (i * width) & (2 ** width - 1) for i in range(8)]
    return numbers[:count]


def type_name(element: Fields) -> str:
    assert element[3] == 1
    annotations = (element[1], element.get(6), element.get(10))
    if annotations == (6, 0, {1: {}}):
        return "string"
    if annotations == (2, 9, {8: {1: True, 2: {1: {}}}}):
        return "timestamp"
    if annotations == (2, None, None):
        return "bigint"
    assert annotations[1:] == (5, {5: {1: element[7], 2: element[8]}})
    assert (element[1], element.get(2), element[8]) in ((2, None, 18), (7, 16, 38))
    return f"decimal({element[8]},{element[7]})"


def decoded(element: Fields, raw: bytes) -> Any:
    if element[1] == 6:
        return raw.decode()
    return int.from_bytes(raw, "little" if element[1] == 2 else "big", signed=True)


def plain(element: Fields, source: io.BytesIO, count: int) -> list[Any]:
    width = {2: 8, 7: 16}.get(element[1])
    return [decoded(element, source.read(width or struct.unpack("<I", source.read(4))[0]))
            for _ in range(count)]


def check_statistics(element: Fields, statistics: Fields, values: list[Any]) -> None:
    present = [value for value in values if value is not None]
    assert statistics[3] == len(values) - len(present)
    if 5 in statistics:
        least, greatest = decoded(element, statistics[6]), decoded(element, statistics[5])
        assert least <= min(present) and greatest >= max(present)
        assert not statistics[7] or (least, greatest) == (min(present), max(present))
    else:
        assert not present or max(len(value.encode()) for value in present) > 64


def chunk(source: io.BytesIO, element: Fields, meta: Fields) -> list[Any]:
    start, raw_size = source.seek(meta.get(11, meta[9])), 0
    dictionary: list[Any] = []
    values: list[Any] = []
    while len(values) < meta[5]:
        offset, header = source.tell(), thrift(source)
        raw_size += source.tell() - offset + header[2]
        stored, room = source.read(header[3]), ctypes.create_string_buffer(header[2])
        assert zlib.crc32(stored) == header[4] % 2 ** 32
        assert ZSTD.ZSTD_decompress(room, ctypes.c_size_t(header[2]), stored,
                                    ctypes.c_size_t(len(stored))) == header[2]
        page = io.BytesIO(room.raw)
        if header[1] == 2:
            dictionary = plain(element, page, header[7][1])
            continue
        assert offset == meta[9]
        levels = hybrid(io.BytesIO(page.read(struct.unpack("<I", page.read(4))[0])), 1, meta[5])
        present = iter([dictionary[index] for index in hybrid(page, page.read(1)[0], sum(levels))]
                       if header[5][2] == 8 else plain(element, page, sum(levels)))
        values += [next(present) if level else None for level in levels]
        assert page.read() == b""
    assert (meta[1], meta[3], meta[4]) == (element[1], [element[4]], 6)
    assert (meta[6], meta[7]) == (raw_size, source.tell() - start)
    check_statistics(element, meta[12], values)
    return values


def shown(element: Fields, value: Any) -> str:
    if value is None:
        return "NULL"
    if element.get(6) == 9:
        time = datetime(1970, 1, 1) + timedelta(milliseconds=value)
        return time.isoformat(timespec="milliseconds").replace(".000", "") + "Z"
    if scale := element.get(7):
        whole, fraction = divmod(abs(value), 10 ** scale)
        return f"{'-' * (value < 0)}{whole}.{fraction:0{scale}}"
    return str(value)


def read(path: Path) -> list[str]:
    content = path.read_bytes()
    assert content[:4] == content[-4:] == b"PAR1"
    source = io.BytesIO(content)
    source.seek(-8 - struct.unpack("<I", content[-8:-4])[0], io.SEEK_END)
    footer = thrift(source)
    root, *elements = footer[2]
    assert root[5] == len(elements) and footer[7] == [{1: {}}] * len(elements)
    lines = ["\t".join(f"{element[4].decode()}:{type_name(element)}" for element in elements)]
    for group in footer[4]:
        columns = [[shown(element, value) for value in chunk(source, element, column[3])]
                   for element, column in zip(elements, group[1], strict=True)]
        assert len(columns[0]) == group[3]
        lines += map("\t".join, zip(*columns, strict=True))
    assert footer[3] == len(lines) - 1
    return lines


def main() -> None:
    files = [read(Path(name)) for name in sys.argv[1:]]
    headings = {lines[0] for lines in files}
    assert len(headings) == 1, headings
    rows = [row for lines in files for row in lines[1:]]
    sys.stdout.buffer.write("".join(line + "\n" for line in [*headings, *rows]).encode())


if __name__ == "__main__":
    main()
