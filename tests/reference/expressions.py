"""Random expressions, each with its meaning as logcol-expr(7) gives it, a row at a time."""
import ipaddress
import operator
import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from fractions import Fraction
from functools import cache
from random import Random
from typing import Any, Callable
from urllib.parse import parse_qs, unquote, urlsplit

from table import DEVICES
from values import Instant, Row, spell

RELATIONS = {'==': operator.eq, '!=': operator.ne, '<': operator.lt, '<=': operator.le,
             '>': operator.gt, '>=': operator.ge}
WIDTHS = {'second({})': 1, 'minute({})': 60, 'bucket({}, 15m)': 900, 'hour({})': 3600}
CALENDAR = ['day({})', 'week({})', 'month({})', 'year({})']


@dataclass
class Expression:
    text: str
    of: Callable[[Row], Any]


def column(name: str) -> Expression:
    return Expression(name, operator.itemgetter(name))


def call(template: str, argument: Expression, function: Callable[[Any], Any]) -> Expression:
    @cache
    def apply(value: Any) -> Any:
        result = None if value is None else function(value)
        return None if result == '' else result

    return Expression(template.format(argument.text), lambda row: apply(argument.of(row)))


def bucket_start(template: str, time: int, zone: tzinfo) -> Instant:
    local = datetime.fromtimestamp(time, zone)
    if template in WIDTHS:
        return Instant(time - (local.minute * 60 + local.second) % WIDTHS[template])
    day = local.replace(hour=0, minute=0, second=0, fold=0)
    starts = [day, day - timedelta(days=day.weekday()), day.replace(day=1),
              day.replace(month=1, day=1)]
    return Instant(starts[CALENDAR.index(template)].timestamp())


def path(url: str) -> str:
    return urlsplit(url).path


def route(url: str) -> str:
    return re.sub(r'(?<=/)(\d+|[0-9a-f]{16,})(?=/|$)', ':id', path(url))


def first_word(text: str) -> str | None:
    found = re.search(r'/([a-z]+)/', text)
    return found[1] if found else None


def subnet(ip: str) -> str:
    return str(ipaddress.ip_network((ip, 124 if ':' in ip else 26), strict=False))


class Inventor:
    """Takes its constants from the rows, so that they fall on and beside the blocks' bounds."""

    def __init__(self, random: Random, blocks: list[list[Row]], zone: tzinfo):
        self.random, self.blocks, self.zone = random, blocks, zone

    def bucket(self, template: str) -> Expression:
        return call(template, column('time'), lambda time: bucket_start(template, time, self.zone))

    def time(self) -> Expression:
        return self.bucket(self.random.choice([*WIDTHS, *CALENDAR]))

    def number(self) -> Expression:
        if self.random.random() < 0.1:
            inner = self.condition(0)
            return Expression(f'({inner.text})', lambda row: int(inner.of(row)))
        return self.random.choice([*map(column, ['status', 'bytes', 'duration', 'balance']),
                                   call('epoch({})', column('time'), int)])

    def few_texts(self) -> Expression:
        return self.random.choice([
            column('method'), column('agent'), column('referer'),
            call('class({})', column('status'), lambda status: f'{status // 100}xx'),
            call('device({})', column('agent'), DEVICES.get),
            call('domain({})', column('referer'), lambda url: urlsplit(url).hostname),
        ])

    def text(self) -> Expression:
        url = column('url')
        text = self.random.choice([
            url, column('ip'), self.few_texts(), self.few_texts(),
            call('path({})', url, path),
            call('route({})', url, route),
            call('query({})', url, lambda url: urlsplit(url).query),
            call("param({}, 'q')", url,
                 lambda url: parse_qs(urlsplit(url).query).get('q', [''])[0]),
            call('subnet({}, 26, 124)', column('ip'), subnet),
            call("strftime({}, '%a %Hh')", column('time'),
                 lambda time: datetime.fromtimestamp(time, self.zone).strftime('%a %Hh')),
        ])
        if self.random.random() < 0.7:
            return text
        return self.random.choice([
            call('lower({})', text, str.lower),
            call('urldecode({})', text, unquote),
            call('substr({}, 1, 6)', text, lambda text: text[:6]),
            call("match({}, '/([a-z]+)/')", text, first_word),
        ])

    def value(self) -> Expression:
        return self.random.choice([self.time, self.number, self.text, self.text])()

    def constant(self, value: Expression) -> tuple[str, Any]:
        """Its spelling and its value."""
        constant = value.of(self.random.choice(self.random.choice(self.blocks)))
        nudge = self.random.choice([-1, 0, 0, 1])
        if constant is None:
            return "''", None
        if isinstance(constant, str):
            return f"'{spell(constant, self.zone)}'", constant
        if isinstance(constant, Instant):
            constant = Instant(constant + nudge)
            return spell(constant, self.random.choice([self.zone, timezone.utc])), constant
        constant += nudge * Fraction(1, self.random.choice([1, 10 ** 7]))
        return spell(constant, self.zone), constant

    def comparison(self) -> Expression:
        value = self.random.choice([column('time'), self.number(), self.value()])
        spelling, constant = self.constant(value)
        has_order = constant is not None and not isinstance(constant, str)
        sign = self.random.choice(list(RELATIONS) if has_order else ['==', '!='])
        return Expression(f'{value.text} {sign} {spelling}',
                          lambda row: holds(value.of(row), sign, constant))

    def between_columns(self) -> Expression:
        left, right = self.random.sample(['status', 'bytes', 'duration', 'balance'], 2)
        sign = self.random.choice(list(RELATIONS))
        return Expression(f'{left} {sign} {right}', lambda row: holds(row[left], sign, row[right]))

    def membership(self) -> Expression:
        value = self.value()
        items = dict(self.constant(value) for _ in range(self.random.randint(1, 5)))
        wanted = self.random.random() < 0.7
        return Expression(f'{value.text} {"in" if wanted else "not in"} ({", ".join(items)})',
                          lambda row: (value.of(row) in items.values()) == wanted)

    def network(self) -> Expression:
        network = ipaddress.ip_network(self.random.choice(
            ['10.0.0.0/8', '10.1.0.0/16', '192.0.2.0/30', '2001:db8::/126']))
        return call(f'{{}} in {network}', column('ip'),
                    lambda ip: ipaddress.ip_address(ip) in network)

    def search(self) -> Expression:
        value = self.text()
        sign = self.random.choice(['~', '!~', '~*', '!~*'])
        pattern = self.random.choice(['users', '^/[a-c]', r'\d\d$', 'bot|get', 'caf.\\W', 'x*'])
        regex = re.compile(pattern, re.ASCII | (re.IGNORECASE if '*' in sign else 0))
        return Expression(
            f"{value.text} {sign} '{pattern}'",
            lambda row: bool(value.of(row) and regex.search(value.of(row))) != ('!' in sign))

    def condition(self, depth: int) -> Expression:
        if depth == 0:
            return self.random.choice([*[self.comparison] * 4, self.between_columns,
                                       self.membership, self.network, self.search])()
        a, b = self.condition(depth - 1), self.condition(self.random.randrange(depth))
        return self.random.choice([
            Expression(f'({a.text}) and ({b.text})', lambda row: a.of(row) and b.of(row)),
            Expression(f'({a.text}) or ({b.text})', lambda row: a.of(row) or b.of(row)),
            Expression(f'not ({a.text})', lambda row: not a.of(row)),
        ])


def holds(left: Any, sign: str, right: Any) -> bool:
    if sign not in ('==', '!=') and (left is None or right is None):
        return False
    return bool(RELATIONS[sign](left, right))
