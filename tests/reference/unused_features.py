"""unused_features.py PAGE STREAM...: lists what logcol-stream(5) has and no stream given uses.

That is each encoding, summary and style that the page names, the types and the arguments of styles,
and each statement of read_stream.py that reading the streams never reaches.
"""

import ast
import gzip
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any
from unittest import mock

import read_stream
from read_stream import Bytes, Column, read_column

READER = Path(read_stream.__file__)
NOT_READING = ("main", "require", "as_rows", "as_encodings")
# What a line of the reader may or may not do, as patterns for a style and its argument.
SLOTS = [r"\w+/stem", r"\w+/query", "raw:.", r"percent:2", r"scaled:\d\+", r"scaled:\d[a-z]",
         r"clf:-", r"time:[1-9]", "time:.*%-", *(f"json:.*{letter}" for letter in "shaU-"),
         *(f"time:.*%{letter}" for letter in "YymbBdeaAHIpMSsf")]


def named_features(page: str) -> Iterator[str]:
    sections = {text.partition("\n")[0]: text for text in re.split(r"\n\.S[sh] ", page)}
    for word, title, item in (("list", "Lists", r"(\d+),"), ("codes", "Codes", r"(\d+),"),
                              ("slot", "Hidden columns", r"Li (\w+)\n")):
        found = re.findall(r"\n\.It " + item, sections[title])
        assert found, f"the page lists nothing under {title}"
        yield from (rf"{word} {name}\b" for name in found)
    yield from (rf"summary {kind}\b" for kind in re.findall(r"\nSummary (\d+)", page))
    yield from (f"type {number}" for number in range(5))
    yield from (f"slot {pattern}" for pattern in SLOTS)
    yield from ("counts", "column .width", "column .shape")


def statements() -> Iterator[range]:
    """The lines of each simple statement in a function."""
    for function in ast.walk(ast.parse(READER.read_text())):
        if isinstance(function, ast.FunctionDef) and function.name not in NOT_READING:
            for node in ast.walk(function):
                is_remark = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
                if isinstance(node, ast.stmt) and not hasattr(node, "body") and not is_remark:
                    yield range(node.lineno, (node.end_lineno or node.lineno) + 1)


class Watcher:
    def __init__(self) -> None:
        self.used: set[str] = set()
        self.unreached = {line: lines for lines in statements() for line in lines}
        self.lines_of: dict[object, set[int]] = {}

    def trace(self, frame: FrameType, event: str, _: object) -> Any:
        code = frame.f_code
        if event == "line":
            for line in self.unreached.get(frame.f_lineno, ()):
                del self.unreached[line]
            return self.trace
        if code not in self.lines_of:
            is_ours = code.co_filename == str(READER)
            self.lines_of[code] = {line for _, _, line in code.co_lines() if line and is_ours}
        # Following a function that has nothing left to show would only take time.
        return None if self.unreached.keys().isdisjoint(self.lines_of[code]) else self.trace

    def read_column(self, body: Bytes) -> Column:
        ahead = Bytes(body.data[body.at:])
        self.used |= {"column " + ahead.string().decode("latin-1"), f"type {ahead.take(2)[0]}"}
        for _ in range(ahead.varint()):
            self.used.add(f"summary {ahead.varint()}")
            ahead.string()
        return read_column(body)

    def read(self, stream: bytes) -> None:
        for block in read_stream.read_blocks(stream):
            self.used.update(b"".join(read_stream.as_encodings(block)).decode().splitlines())
            shapes = {shape for column in block.columns if column.name == b".shape"
                      for shape in column.values}
            for shape in shapes:
                self.used.update("slot " + slot for slot in
                                 re.findall(r"\$\{((?:\$.|[^$ ])*)", shape.decode("latin-1")))
            if shapes and len(block.columns) > 1 and block.rows < 100:
                list(read_stream.as_log(block))


def main() -> None:
    page, *paths = map(Path, sys.argv[1:])
    streams = sorted((path.read_bytes() for path in paths), key=len)
    inflated = next(data for data in map(gzip.decompress, streams)
                    if data.startswith(read_stream.RECORD_MAGIC))
    watcher = Watcher()
    with mock.patch.object(read_stream, "read_column", watcher.read_column):
        sys.settrace(watcher.trace)
        for stream in (inflated, *streams):
            watcher.read(stream)
        sys.settrace(None)
    for feature in named_features(page.read_text()):
        if not any(re.match(feature, used) for used in watcher.used):
            print(feature)
    source = READER.read_text().splitlines()
    for line in sorted({lines[0] for lines in watcher.unreached.values()}):
        print(f"{READER.name}:{line}: {source[line - 1].strip()}")


if __name__ == "__main__":
    main()
