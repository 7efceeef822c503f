"""An independent reading of a combined log, from the format's description alone."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import cache
from pathlib import Path

QUOTED = rb'"((?:[^"\\]|\\.)*)"'
# A user's name may hold spaces. Were it to hold brackets too, it would swallow a torn line.
LINE = re.compile(rb"(\S+) \S+ [^[]+ \[([^]]+)\] %s (\d{3}) (\d+|-) %s %s" % ((QUOTED,) * 3))
REQUEST = re.compile(rb"([A-Z]+) (.+) (HTTP/[0-9.]+)")
APACHE_ESCAPES = {b"b": b"\b", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}
TEXT_ESCAPES = {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\\": r"\\"}
COLUMNS = ("time", "ip", "method", "url", "protocol", "status", "referer", "agent")


@dataclass
class Reading:
    rows: int = 0
    total_bytes: int = 0
    rejected: list[bytes] = field(default_factory=list)
    # By column, of values as logcol prints them.
    counts: dict[str, Counter[bytes]] = field(
        default_factory=lambda: {column: Counter() for column in COLUMNS})


def _unescape(found: re.Match[bytes]) -> bytes:
    code = found[1]
    return bytes([int(code[1:], 16)]) if len(code) == 3 else APACHE_ESCAPES.get(code, code)


def _escape(found: re.Match[str]) -> str:
    return TEXT_ESCAPES.get(found[0], f"\\x{ord(found[0]) & 0xff:02x}")


@cache
def _printed(logged: bytes) -> bytes:
    if logged == b"-":
        return b""
    value = re.sub(rb"\\(x[0-9a-fA-F]{2}|.)", _unescape, logged)
    # Bytes that are not UTF-8 decode to U+DC80 and up.
    text = value.decode(errors="surrogateescape")
    return re.sub(r"[\x00-\x1f\x7f\\\udc80-\udcff]", _escape, text).encode()


def _instant(logged: bytes) -> bytes:
    moment = datetime.strptime(logged.decode(), "%d/%b/%Y:%H:%M:%S %z")
    return moment.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ").encode()


def read_combined(log: Path) -> Reading:
    reading = Reading()
    with open(log, "rb") as lines:
        for line in lines:
            fields = LINE.fullmatch(line.rstrip(b"\r\n"))
            if fields is None:
                reading.rejected.append(line)
                continue
            ip, stamp, request, status, size, referer, agent = fields.groups()
            parts = REQUEST.fullmatch(request)
            method, url, protocol = parts.groups() if parts else (b"", request, b"")
            values = map(_printed, (ip, method, url, protocol, status, referer, agent))
            for column, value in zip(COLUMNS, (_instant(stamp), *values)):
                reading.counts[column][value] += 1
            reading.rows += 1
            reading.total_bytes += 0 if size == b"-" else int(size)
    return reading
