"""Values as the manual describes them: how they print, and how they sort.

A value is None (missing), an Instant, a number (int or Fraction) or a str.
"""
import re
from datetime import datetime, tzinfo
from fractions import Fraction
from typing import Any

Row = dict[str, Any]

ESCAPES = str.maketrans({'\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r'})


class Instant(int):
    """Seconds since 1970."""


class Estimate(int):
    """A count that the programs need only come close to."""


def spell_number(number: Fraction) -> str:
    places = 0
    while (number * 10 ** places).denominator != 1:
        places += 1
    whole, fraction = divmod(int(abs(number) * 10 ** places), 10 ** places)
    return '-' * (number < 0) + str(whole) + (f'.{fraction:0{places}}' if places else '')


def spell(value: Any, zone: tzinfo) -> str:
    if value is None:
        return ''
    if isinstance(value, Instant):
        return datetime.fromtimestamp(value, zone).isoformat().replace('+00:00', 'Z')
    if isinstance(value, str):
        return value.translate(ESCAPES)
    return str(value) if isinstance(value, int) else spell_number(value)


def sort_key(value: Any) -> tuple[int, Any, bytes]:
    """Missing first, then numbers by size, then other text by its bytes."""
    if value is None:
        return 0, 0, b''
    if not isinstance(value, str):
        return 1, value, b''
    text = value.translate(ESCAPES).encode()
    return (1, Fraction(value), text) if re.fullmatch(r'\d+(\.\d+)?', value) else (2, 0, text)


def quotient(dividend: Any, divisor: int) -> Fraction | None:
    """Rounded half away from zero to six places, or to six significant digits if that is more."""
    if divisor == 0:
        return None
    exact, scale = Fraction(dividend, divisor), 10 ** 6
    while exact != 0 and abs(exact) * scale < 10 ** 5:
        scale *= 10
    return Fraction(int(abs(exact) * scale + Fraction(1, 2)), scale) * (-1 if exact < 0 else 1)
