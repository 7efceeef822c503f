#!/usr/bin/env python3
"""Writes Country.mmdb, City.mmdb, ASN.mmdb and V4.mmdb, by the MaxMind DB specification 2.0."""

import struct
from ipaddress import ip_network
from pathlib import Path

STRING, DOUBLE, UINT16, UINT32, MAP, INT32, UINT64, ARRAY, BOOLEAN = 2, 3, 5, 6, 7, 8, 9, 11, 14
SEPARATOR = bytes(16)
METADATA_MARKER = b"\xab\xcd\xefMaxMind.com"


def control(kind: int, size: int) -> bytes:
    """Good for sizes below 285."""
    short = min(size, 29)
    first = [kind << 5 | short] if kind <= MAP else [short, kind - MAP]
    return bytes(first + ([size - 29] if size >= 29 else []))


def integer(kind: int, value: int) -> bytes:
    size = {UINT16: 2, UINT64: 8}.get(kind, 4)
    return control(kind, size) + value.to_bytes(size, "big", signed=kind == INT32)


def encode(value: object) -> bytes:
    """Bytes are taken to be encoded already."""
    if isinstance(value, str):
        return control(STRING, len(value.encode())) + value.encode()
    if isinstance(value, bool):
        return control(BOOLEAN, value)
    if isinstance(value, int):
        return integer(UINT32 if value >= 0 else INT32, value)
    if isinstance(value, float):
        return control(DOUBLE, 8) + struct.pack(">d", value)
    if isinstance(value, list):
        return control(ARRAY, len(value)) + b"".join(map(encode, value))
    if isinstance(value, dict):
        pairs = (encode(key) + encode(item) for key, item in value.items())
        return control(MAP, len(value)) + b"".join(pairs)
    assert isinstance(value, bytes)
    return value


def write(name: str, records: dict[str, object], ip_version: int = 6) -> None:
    """The networks must not overlap. In an IPv6 tree, IPv4 lies at ::/96."""
    paths = {}
    data = b""
    for text, record in records.items():
        network = ip_network(text)
        bits = f"{int(network.network_address):0{128 if ip_version == 6 else 32}b}"
        paths[bits[:len(bits) - network.max_prefixlen + network.prefixlen]] = len(data)
        data += encode(record)
    inner = sorted({path[:size] for path in paths for size in range(len(path))})
    targets = {path: number for number, path in enumerate(inner)}
    targets |= {path: len(inner) + len(SEPARATOR) + offset for path, offset in paths.items()}
    tree = b"".join(targets.get(path + bit, len(inner)).to_bytes(3, "big")
                    for path in inner for bit in "01")
    metadata = encode({
        "node_count": len(inner), "record_size": integer(UINT16, 24),
        "ip_version": integer(UINT16, ip_version), "database_type": f"Test-{name}",
        "languages": ["en"], "description": {"en": "for tests"},
        "binary_format_major_version": integer(UINT16, 2),
        "binary_format_minor_version": integer(UINT16, 0), "build_epoch": integer(UINT64, 1)})
    Path(f"{name}.mmdb").write_bytes(tree + SEPARATOR + data + METADATA_MARKER + metadata)


def place(country: str, city: str, **more: object) -> dict[str, object]:
    return {"country": {"iso_code": country}, "city": {"names": {"en": city}}, **more}


V4: dict[str, object] = {
    "192.0.2.0/25": place("SE", "Linköping", continent={"code": "EU"},
                          subdivisions=[{"names": {"en": "Östergötland"}}],
                          location={"latitude": 58.4167, "tiny": 1e-7, "below": -5, "sure": True}),
    "192.0.2.128/25": place("GB", "a\tb\x1b[0m"),
    "198.51.100.0/24": place("US", "Milton"),
    "203.0.113.0/24": {"continent": {"code": "AS"}},
}
PLACES = V4 | {"2001:db8::/32": place("JP", "Tokyo")}

write("Country", PLACES)
write("City", PLACES)
write("V4", V4, ip_version=4)
write("ASN", {"192.0.2.0/24": {"autonomous_system_number": 4200000000,
                               "autonomous_system_organization": "Example, Inc."}})
