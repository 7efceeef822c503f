#!/usr/bin/env python3
"""A reader of logcol streams that follows logcol-stream(5), and shares nothing with the programs.

read_stream.py rows|log|encodings FILE
  rows       the visible columns as TSV
  log        the log that the stream was made from
  encodings  the encodings that it uses, one a line
"""

import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import accumulate

RECORD_MAGIC = b"\x89LCOL\0\r\n"
TEXT, NUMBER, TIME = range(3)
MISSING = -2**63
EPOCH = datetime(1970, 1, 1)


def require(condition: bool, cause: str) -> None:
    if not condition:
        sys.exit(f"read_stream.py: {cause}")


def unzigzag(number: int) -> int:
    return -(number + 1) // 2 if number % 2 else number // 2


def wrapped(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


class Bytes:
    """The notation of the page, read from the front."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def more(self) -> bool:
        return self.at < len(self.data)

    def take(self, size: int) -> bytes:
        self.at += size
        require(self.at <= len(self.data), "cut short")
        return self.data[self.at - size:self.at]

    def unsigned(self, size: int = 1) -> int:
        return int.from_bytes(self.take(size), "little")

    def varint(self) -> int:
        byte = self.unsigned()
        return byte if byte < 128 else byte - 128 + 128 * self.varint()

    def string(self) -> bytes:
        return self.take(self.varint())

    def line(self) -> bytes:
        return self.take(self.data.index(b"\n", self.at) + 1 - self.at)[:-1]

    def check_since(self, start: int) -> None:
        require(zlib.crc32(self.data[start:self.at]) == self.unsigned(4), "bad checksum")

    def token(self, lead: int) -> int:
        if lead < 192:
            return lead
        if lead < 248:
            return 192 + (lead - 192) * 256 + self.unsigned()
        if lead < 255:
            return 14528 + (lead - 248) * 65536 + self.unsigned() * 256 + self.unsigned()
        return self.varint()

    def tokens(self, count: int) -> list[int]:
        return [self.token(lead) for lead in self.take(count)]

    def planes(self, count: int, width: int) -> list[int]:
        data = self.take(count * width)
        return [int.from_bytes(data[i::count], "little") for i in range(count)]

    def member(self) -> tuple[bytes, "Bytes", bytes]:
        """The kind, the note and the content."""
        start = self.at
        require(self.take(10) == b"\x1f\x8b\x08\x04\0\0\0\0\0\xff", "no member")
        note_size = self.unsigned(2) - 14
        require(self.take(2) == b"LC" and self.unsigned(2) == note_size + 10, "no member of ours")
        require(self.unsigned() == 1, "unknown version")
        kind, size, note = self.take(1), self.unsigned(4), self.take(note_size)
        self.check_since(start)
        content = zlib.decompress(self.take(size - note_size - 26 - 8), wbits=-15)
        require((zlib.crc32(content), len(content)) == (self.unsigned(4), self.unsigned(4)),
                "bad content")
        return kind, Bytes(note), content

    def record(self) -> tuple[bytes, "Bytes"]:
        """The kind and the body."""
        start = self.at
        require(self.take(9) == RECORD_MAGIC + b"\1", "no record of version 1")
        kind, body = self.take(1), self.take(self.unsigned(4))
        self.check_since(start)
        return kind, Bytes(body)


@dataclass
class Column:
    name: bytes
    hidden: bool
    values: list[bytes] = field(default_factory=list)  # by row


@dataclass
class Layout:
    form: int
    scale: int
    digits: int
    count: int
    list_encoding: int
    codes_encoding: int
    parent: int
    list_bytes: bytes
    marks_bytes: bytes
    codes_bytes: bytes
    counts_bytes: bytes


@dataclass
class Block:
    rows: int
    columns: list[Column] = field(default_factory=list)
    layouts: list[Layout] = field(default_factory=list)
    asides: dict[int, bytes] = field(default_factory=dict)  # by the row that they precede
    unended: set[int] = field(default_factory=set)  # rows that an empty aside precedes
    has_extract: bool = False


def decode_sorted(data: Bytes, count: int) -> list[bytes]:
    ranks = data.planes(count, max(1, (count.bit_length() + 7) // 8))
    by_rank = [b""]
    for shared in Bytes(data.string()).tokens(count):
        by_rank.append(by_rank[-1][:shared] + data.line())
    return [by_rank[rank + 1] for rank in ranks]


def decode_addresses(data: Bytes, count: int) -> list[bytes]:
    addresses = [data.take(4) for _ in range(count)]
    return [b"%d.%d.%d.%d" % tuple(four) if any(four) else data.line() for four in addresses]


def decode_planes(data: Bytes, count: int) -> list[int]:
    base = unzigzag(data.varint())
    return [wrapped(base + n) if n else MISSING for n in data.planes(count, data.unsigned())]


def decode_deltas(data: Bytes, count: int) -> list[int]:
    numbers = [0]
    for token in data.tokens(count):
        numbers.append(wrapped(numbers[-1] + unzigzag(token)))
    return numbers[1:]


def spell(number: int, layout: Layout) -> bytes:
    if number == MISSING:
        return b""
    whole, rest = divmod(number if layout.form == TIME else abs(number), 10**layout.scale)
    places = str(10**layout.scale + rest)[1:].rstrip("0").ljust(layout.digits, "0")
    fraction = "." + places if places else ""
    if layout.form == TIME:
        return f"{(EPOCH + timedelta(seconds=whole)).isoformat()}{fraction}Z".encode()
    return f"{'-' if number < 0 else ''}{whole}{fraction}".encode()


def decode_ids(data: Bytes, count: int) -> list[bytes]:
    ids = [b""] * count
    for symbols in [data.string() for _ in range(data.varint())]:
        bits = (len(symbols) - 1).bit_length()
        groups = [data.unsigned(bits) for _ in range((count + 7) // 8)]
        for i in range(count):
            ids[i] += bytes([symbols[(groups[i // 8] >> i % 8 * bits) % 2**bits]])
    place = -1
    for _ in range(data.varint()):
        place += data.varint() + 1
        ids[place] = data.string()
    return ids


def decode_list(layout: Layout) -> list[bytes]:
    data, count, encoding = Bytes(layout.list_bytes), layout.count, layout.list_encoding
    require(encoding <= 5 and (encoding in (3, 4)) != (layout.form == TEXT),
            "unknown list encoding")
    if encoding == 5:
        return decode_ids(data, count)
    if encoding == 0:
        return [data.line() for _ in range(count)]
    if encoding <= 2:
        return (decode_sorted if encoding == 1 else decode_addresses)(data, count)
    numbers = (decode_planes if encoding == 3 else decode_deltas)(data, count)
    return [spell(number, layout) for number in numbers]


def decode_tokens(layout: Layout, rows: int) -> list[int]:
    if not layout.marks_bytes:
        return Bytes(layout.codes_bytes).tokens(rows)
    usual, bits = layout.marks_bytes[0], layout.marks_bytes[1:]
    marks = [bits[row // 8] >> row % 8 & 1 for row in range(rows)]
    stored = Bytes(layout.codes_bytes).tokens(sum(marks))
    require(usual != 0 and usual not in stored, "a usual token that is 0 or stored")
    kept = iter(stored)
    return [next(kept) if mark else usual for mark in marks]


def decode_codes(block: Block, layout: Layout) -> list[int]:
    encoding = layout.codes_encoding
    require(encoding <= 3, "unknown codes encoding")
    if encoding == 0:
        return [0] * block.rows if layout.count == 1 else list(range(block.rows))
    tokens, codes = decode_tokens(layout, block.rows), []
    if encoding == 1:
        unused = 0
        for token in tokens:
            codes.append(token - 1 if token else unused)
            unused += token == 0
        return codes
    parents = [0] * block.rows
    if encoding == 3:
        parents = decode_codes(block, block.layouts[layout.parent])
    pairs: dict[int, tuple[int, int]] = {}
    unused = 1
    for token, parent in zip(tokens, parents):
        latest, earlier = pairs.get(parent, (0, 0))
        codes.append((unused, latest, earlier)[token] if token < 3 else token - 3)
        unused += token == 0
        if codes[-1] != latest:
            pairs[parent] = (codes[-1], latest)
    return codes


def read_head(body: Bytes) -> Block:
    rows = body.varint()
    body.take(1)
    return Block(rows)


def read_column(body: Bytes) -> Column:
    name = body.string()
    _, flags = body.take(2)
    for _ in range(body.varint()):
        body.varint()
        body.string()
    return Column(name, bool(flags & 1))


def read_columns(body: Bytes, part: Callable[[], bytes]) -> Block:
    block = read_head(body)
    for _ in range(body.varint()):
        block.columns.append(read_column(body))
        form, _flags, scale, digits = body.take(4)
        block.layouts.append(Layout(form, scale, digits, body.varint(), body.unsigned(),
                                    body.unsigned(), body.varint(), part(), part(),
                                    part() + part(), part()))
    for column, layout in zip(block.columns, block.layouts):
        values, codes = decode_list(layout), decode_codes(block, layout)
        column.values = [values[code] for code in codes]
        if layout.counts_bytes:
            counts = Bytes(layout.counts_bytes).tokens(layout.count)
            require(dict(enumerate(counts)) == Counter(codes), "wrong counts")
    return block


def check_extract(block: Block, key: Column, usual: Bytes, data: Bytes) -> None:
    def part() -> bytes:
        size = data.varint()
        require(data.varint() == 0, "a part of an extract has a member")
        return data.take(size)

    extract = read_columns(data, part)
    rows = [end - 1 for end in accumulate(data.varint() + 1 for _ in range(extract.rows))]
    require([[column.values[row] for row in rows] for column in block.columns]
            == [column.values for column in extract.columns], "wrong extract")
    _, has_missing = usual.take(2)
    least, greatest = float(usual.string()), float(usual.string())
    others = {key.values[row] for row in set(range(block.rows)).difference(rows)}
    require(all(least <= float(value) <= greatest if value else has_missing for value in others),
            "the extract lacks a row")
    block.has_extract = True


def read_packed(body: Bytes, file: Bytes, is_inflated: bool) -> Block:
    def part() -> bytes:
        size, member_size = body.varint(), body.varint()
        if member_size == 0:
            return body.take(size)
        content = file.take(size) if is_inflated else Bytes(file.take(member_size)).member()[2]
        require(len(content) == size and zlib.crc32(content) == body.unsigned(4), "wrong part")
        return content

    block = read_columns(body, part)
    count, asides, row = body.varint(), Bytes(part()), 0
    for _ in range(count):
        row += asides.varint()
        require(asides.take(1) in b"rcf", "unknown aside")
        text = asides.string()
        block.asides[row] = block.asides.get(row, b"") + text
        if not text:
            block.unended.add(row)
    if key := body.varint():
        check_extract(block, block.columns[key - 1], Bytes(body.string()), Bytes(part()))
    return block


def check_census(census: Bytes, values: list[bytes]) -> None:
    counts = {}
    while census.more():
        value = census.string()
        counts[value] = census.varint()
    require(counts in ({}, Counter(values)), "wrong census")


def read_blocks(data: bytes) -> Iterator[Block]:
    file, is_inflated = Bytes(data), data.startswith(RECORD_MAGIC)
    while file.more():
        require(is_inflated or file.member()[0] == b"S", "no start")
        rows = 0
        while True:
            kind, body, content = (*file.record(), b"") if is_inflated else file.member()
            if kind == b"E":
                break
            require(kind in b"LD", "no end")
            if kind == b"L":
                block = read_head(body)
                block.columns.append(read_column(body))
                block.columns[0].values = content.split(b"\n")[:-1]
                check_census(Bytes(body.string()), block.columns[0].values)
            else:
                directory = body if is_inflated else Bytes(content).record()[1]
                block = read_packed(directory, file, is_inflated)
            rows += block.rows
            yield block
        require(body.varint() == rows, "the end counts other rows")


def undo_text_form(text: bytes) -> bytes:
    named = {b"t": b"\t", b"n": b"\n", b"r": b"\r", b"\\": b"\\"}
    return re.sub(rb"\\(x[0-9a-fA-F]{2}|[tnr\\])",
                  lambda found: named.get(found[1]) or bytes([int(found[1][1:], 16)]), text)


def write_json(letters: bytes, value: bytes) -> bytes:
    names = dict(zip('"\\\b\n\r\t\f' + "/" * (b"s" in letters), '"\\bnrtf/'))

    def escape(character: str) -> str:
        if character in names:
            return "\\" + names[character]
        if (character < " " or (b"h" in letters and character in "<>&")
                or (b"a" in letters and "\x7f" < character
                    and not "\udc80" <= character <= "\udcff")):
            digits = character.encode("utf-16-be").hex(" ", 2)
            return "".join("\\u" + unit
                           for unit in (digits.upper() if b"U" in letters else digits).split())
        return character

    text = "".join(map(escape, value.decode(errors="surrogateescape")))
    return text.encode(errors="surrogateescape") or b"-" * (b"-" in letters)


def write_hex(lead: bytes, marks: bytes, spared: bytes, value: bytes) -> bytes:
    return b"".join(bytes([byte]) if 32 <= byte < 127 and (byte not in marks or byte in spared)
                    else b"%s%02X" % (lead, byte) for byte in value)


def split_instant(value: bytes) -> tuple[datetime, str]:
    return datetime.fromisoformat(value.decode()[:19]), value.decode()[20:-1]


def write_scaled(argument: bytes, value: bytes) -> bytes:
    if value.endswith(b"Z"):
        time, fraction = split_instant(value)
        value = f"{(time - EPOCH) // timedelta(seconds=1)}.{fraction}".encode()
    places, plus = int(argument[:1]), argument[1:2] == b"+"
    whole, _, digits = value.partition(b".")
    number = b"%d" % int(whole + digits[:places].ljust(places, b"0"))
    return b"+" * plus + (number + b"." + digits[places:]).rstrip(b".") + argument[1 + plus:]


def write_time(argument: bytes, value: bytes) -> bytes:
    offset, _, pattern = argument.decode().partition(";")
    time, fraction = split_instant(value)
    time += timedelta(seconds=int(offset))
    own = {"%f": fraction, "%s": str((time - EPOCH) // timedelta(seconds=1))}
    return re.sub("%-?.", lambda found: own.get(found[0], time.strftime(found[0])),
                  pattern).encode()


def write_style(style: bytes, argument: bytes, value: bytes) -> bytes:
    style, _, part = style.partition(b"/")
    if part:
        value = value.partition(b"?")[0 if part == b"stem" else 2]
    if style == b"bare":
        return value
    if style == b"json":
        return write_json(argument, value)
    if value == b"" or (style, value) == (b"size", b"0"):
        return argument if style == b"raw" and argument else b"-"
    if style == b"percent":
        for _ in range(1 + (b"2" in argument)):
            value = write_hex(b"%", b" <>\"#%{}|\\^~[]`'", argument, value)
        return value
    if style == b"hash":
        return write_hex(b"#", b'"#{}|', argument, value)
    if style == b"doubled":
        return value.replace(b'"', b'""')
    if style in (b"scaled", b"time"):
        return (write_scaled if style == b"scaled" else write_time)(argument, value)
    if style == b"clf":
        offset = datetime.strptime(argument.decode(), "%z").utcoffset() or timedelta()
        local = datetime.fromisoformat(value.decode()[:19]) + offset
        return local.strftime("%d/%b/%Y:%H:%M:%S ").encode() + argument
    if style in (b"raw", b"size"):
        return value
    require(style in (b"apache", b"nginx"), f"unknown style {style!r}")
    names = dict(zip(b'"\\\b\n\r\t\v', b'"\\bnrtv'))

    def escape(found: re.Match[bytes]) -> bytes:
        byte = found[0][0]
        if style == b"nginx":
            return b"\\x%02X" % byte
        return b"\\%c" % names[byte] if byte in names else b"\\x%02x" % byte

    return re.sub(rb'["\\]|[^ -~]', escape, value)


def fill_shape(row: dict[bytes, bytes]) -> bytes:
    def unquote(text: bytes) -> bytes:
        return re.sub(rb"(?s)\$(.)", rb"\1", text)

    def fill(found: re.Match[bytes]) -> bytes:
        if found[1] is None:
            return found[3]
        style, _, argument = unquote(found[1]).partition(b":")
        return write_style(style, argument, undo_text_form(row[unquote(found[2])]))

    return re.sub(rb"(?s)\$\{((?:\$.|[^$ ])*) ((?:\$.|[^$}])*)\}|\$(.)", fill,
                  undo_text_form(row[b".shape"]))


def as_rows(block: Block) -> Iterator[bytes]:
    for row in zip(*(column.values for column in block.columns if not column.hidden)):
        yield b"\t".join(row) + b"\n"


def as_log(block: Block) -> Iterator[bytes]:
    for row in range(block.rows):
        yield block.asides.get(row, b"")
        line = fill_shape({column.name: column.values[row] for column in block.columns})
        yield line if line.endswith(b"\n") or row in block.unended else line + b"\n"
    yield block.asides.get(block.rows, b"")


def as_encodings(block: Block) -> Iterator[bytes]:
    for layout in block.layouts:
        yield b"list %d\ncodes %d\n" % (layout.list_encoding, layout.codes_encoding)
        yield b"counts\n" if layout.counts_bytes else b""
        yield b"marks\n" if layout.marks_bytes else b""
    yield b"extract\n" if block.has_extract else b""


def main() -> None:
    modes = {"rows": as_rows, "log": as_log, "encodings": as_encodings}
    if len(sys.argv) != 3 or sys.argv[1] not in modes:
        sys.exit(__doc__)
    with open(sys.argv[2], "rb") as file:
        for block in read_blocks(file.read()):
            sys.stdout.buffer.writelines(modes[sys.argv[1]](block))


if __name__ == "__main__":
    main()
