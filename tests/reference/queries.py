"""Random command lines, each with its answer worked out in the plainest way."""
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timezone
from fractions import Fraction
from random import Random
from typing import Any, Callable
from zoneinfo import ZoneInfo

from expressions import CALENDAR, RELATIONS, Expression, Inventor, bucket_start, column, holds
from values import Estimate, Row, quotient, sort_key, spell

ZONES = ['UTC', 'Asia/Kolkata', 'Europe/Berlin', 'America/Los_Angeles']

Line = list[Any]
Groups = dict[tuple[Any, ...], list[Row]]
Order = list[tuple[int, bool]]  # places in a line, each perhaps descending


@dataclass
class Aggregate:
    text: str
    of: Callable[[list[Row], int], Any]  # a group's rows, and how many rows pct is a share of


def percentile(percent: str) -> Callable[[list[Any]], Any]:
    def nearest_rank(values: list[Any]) -> Any:
        rank = max(math.ceil(Fraction(percent) * len(values) / 100), 1)
        return sorted(values)[rank - 1] if values else None

    return nearest_rank


def ordered(lines: list[Line], order: Order) -> list[Line]:
    for place, descending in reversed(order):
        lines = sorted(lines, key=lambda line: sort_key(line[place]), reverse=descending)
    return lines


def limited(lines: list[Line], limit: int, per: int | None) -> tuple[list[Line], list[Line]]:
    """The first lines, and the rest."""
    seen: Counter[Any] = Counter()
    parts: tuple[list[Line], list[Line]] = [], []
    for line in lines:
        series = None if per is None else line[per]
        seen[series] += 1
        parts[seen[series] > limit].append(line)
    return parts


def named(prefix: str, terms: list[Any]) -> str:
    return ','.join(f'{prefix}{place}={term.text}' for place, term in enumerate(terms))


class Query:
    def __init__(self, random: Random, blocks: list[list[Row]]):
        zone = random.choice(ZONES)
        self.random, self.zone = random, ZoneInfo(zone)
        self.rows = [row for block in blocks for row in block]
        self.invent = Inventor(random, blocks, self.zone)
        self.options = ['--tz', zone] + ['--memory', '64K'] * self.chance(0.4)
        self.bounds: list[int] = []
        self.keys: list[Expression] | None = None  # of a question that uses colgroup in full
        if self.chance(0.15):
            self.program, self.lines = self.about_one_column()
            return
        if self.chance(0.15):
            self.program, self.lines = self.first_rows()
            return
        self.filter()
        self.program, self.lines = random.choice(
            [self.colgroup] * 4 + [self.colcat, self.colcount])()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def filter(self) -> None:
        since, until = sorted(row['time'] for row in self.random.sample(self.rows, 2))
        for option, sign, time in ('--since', '>=', since), ('--until', '<', until):
            if self.chance(0.25) and since < until:
                self.options += [option, spell(time, timezone.utc)]
                self.rows = [row for row in self.rows if holds(row['time'], sign, time)]
                self.bounds.append(time - (option == '--until'))
        if self.chance(0.5 if len(self.rows) >= 8192 else 0.05):
            self.options += ['-w', 'status >= 500']
            self.rows = [row for row in self.rows if row['status'] >= 500]
        for _ in range(self.random.choice([0, 1, 1, 1, 2])):
            condition = self.invent.condition(self.random.randrange(3))
            self.options += ['-w', condition.text]
            self.rows = [row for row in self.rows if condition.of(row)]

    def choose_order(self, names: dict[int, str], least: int) -> Order:
        count = self.random.randint(least, min(len(names), 2))
        order = [(place, self.chance(0.6)) for place in self.random.sample(list(names), count)]
        if order:
            self.options += ['-s', ','.join('-' * down + names[place] for place, down in order)]
        return order

    def choose_limit(self) -> int:
        limit = self.random.choice([0, 1, 1, 2, 3, 10, 100])
        self.options += ['-n', str(limit)]
        return limit

    def about_one_column(self) -> tuple[str, list[Line]]:
        """What a block's counts of values can answer."""
        name = self.random.choice(['status', 'bytes', 'duration', 'balance'])
        spelling, least = self.invent.constant(column(name))
        if least is not None and self.chance(0.5):
            self.options += ['-w', f'{name} >= {spelling}']
            self.rows = [row for row in self.rows if holds(row[name], '>=', least)]
        keys = [column(name)] * self.chance(0.5)
        self.options += ['-k', name] * len(keys)
        self.options += ['-a', f'count,pct,sum:{name},mean:{name},distinct:{name},p50:{name}']
        lines = []
        for key, rows in self.group(keys).items():
            values = [row[name] for row in rows if row[name] is not None]
            lines.append([*key, len(rows), quotient(100 * len(rows), len(self.rows)), sum(values),
                          quotient(sum(values), len(values)), len(set(values)),
                          percentile('50')(values)])
        return 'colgroup', ordered(lines, [(0, False)])

    def colcat(self) -> tuple[str, list[Line]]:
        columns = [self.invent.value() for _ in range(self.random.randint(1, 4))]
        self.options += ['-c', named('c', columns)]
        lines = [[value.of(row) for value in columns] for row in self.rows]
        per = 0 if len(columns) > 1 and self.chance(0.2) else None
        names = {place: f'c{place}' for place in range(len(columns)) if place != per}
        lines = ordered(lines, self.choose_order(names, 0))
        if per is not None:
            self.options += ['--per', 'c0']
            lines = ordered(lines, [(per, False)])
        if per is not None or self.chance(0.5):
            lines = limited(lines, self.choose_limit(), per)[0]
        return 'colcat', lines

    def first_rows(self) -> tuple[str, list[Line]]:
        """What the ranges of all blocks can put a bound on."""
        if self.chance(0.3):
            self.filter()
        name, descending = self.random.choice(['time', 'bytes', 'balance']), self.chance(0.5)
        self.options += ['-c', 'bytes,url', '-s', '-' * descending + name]
        lines = [[row[name], row['bytes'], row['url']] for row in self.rows]
        lines = ordered(lines, [(0, descending)])[:self.choose_limit()]
        return 'colcat', [line[1:] for line in lines]

    def colcount(self) -> tuple[str, list[Line]]:
        keys = [self.invent.value() for _ in range(self.random.randint(0, 2))]
        if not keys:
            self.options += ['--rows']
            return 'colcount', [[len(self.rows)]]
        self.options += ['-k', named('k', keys)]
        lines = [[len(rows), *key] for key, rows in self.group(keys).items()]
        lines = ordered(lines, [(place, place == 0) for place in range(len(keys) + 1)])
        return 'colcount', lines[:self.choose_limit()] if self.chance(0.5) else lines

    def group(self, keys: list[Expression]) -> Groups:
        groups: Groups = defaultdict(list, {} if keys else {(): []})
        for row in self.rows:
            groups[tuple(key.of(row) for key in keys)].append(row)
        return groups

    def aggregate(self) -> Aggregate:
        number, anything = self.invent.number(), self.invent.value()
        quantity = self.random.choice([number, number, column('time')])
        percent = self.random.choice(['0', '50', '95', '99.9', '100'])
        kinds: list[tuple[str, Expression, Callable[[list[Any]], Any]]] = [
            ('count', anything, len),
            ('sum', number, sum),
            ('mean', number, lambda values: quotient(sum(values), len(values))),
            ('min', quantity, lambda values: min(values, default=None)),
            ('max', quantity, lambda values: max(values, default=None)),
            ('distinct', anything, lambda values: len(set(values))),
            ('approx', anything, lambda values: Estimate(len(set(values)))),
            (f'p{percent}', quantity, percentile(percent)),
        ]
        if self.chance(0.15):
            return Aggregate('pct', lambda rows, total: quotient(100 * len(rows), total))
        name, value, fold = self.random.choice(kinds)
        return Aggregate(f'{name}:{value.text}',
                         lambda rows, _: fold([v for v in map(value.of, rows) if v is not None]))

    def filled_groups(self) -> tuple[list[Expression], Groups]:
        bucket = self.random.choice(['hour({})', 'hour({})', *CALENDAR])
        keys = [self.invent.bucket(bucket)] + [self.invent.few_texts()] * self.chance(0.5)
        groups = self.group(keys)
        times = [row['time'] for row in self.rows] + self.bounds
        all_series = {key[1:] for key in groups} if len(keys) > 1 else {()}
        for time in [*range(min(times), max(times), 1800), max(times)] if times else []:
            for series in all_series:
                groups.setdefault((bucket_start(bucket, time, self.zone), *series), [])
        self.options += ['--fill']
        return keys, groups

    def colgroup(self) -> tuple[str, list[Line]]:
        if self.chance(0.25):
            keys, groups = self.filled_groups()
        else:
            keys = [self.invent.value() for _ in range(self.random.randint(0, 3))]
            if self.chance(0.5):  # such groups can be finished a stretch of time at a time
                keys[:1] = [self.invent.bucket(self.random.choice(['minute({})', 'hour({})']))]
            groups = self.group(keys)
        self.keys = keys
        aggregates = [Aggregate('count', lambda rows, _: len(rows))]
        aggregates += [self.aggregate() for _ in range(self.random.randint(1, 4))]
        self.options += ['-a', named('a', aggregates)] + ['-k', named('k', keys)] * bool(keys)
        per = self.random.randrange(len(keys)) if len(keys) > 1 and self.chance(0.5) else None
        totals = Counter(None if per is None else keys[per].of(row) for row in self.rows)

        def line_of(key: tuple[Any, ...], rows: list[Row]) -> Line:
            total = totals[None if per is None else key[per]]
            return [*key, *(aggregate.of(rows, total) for aggregate in aggregates)]

        lines = [line_of(key, rows) for key, rows in groups.items()]
        has_having = self.chance(0.2)
        if has_having:
            sign, count = self.random.choice(list(RELATIONS)), self.random.choice([0, 1, 2, 20])
            self.options += ['--having', f'a0 {sign} {count}']
            lines = [line for line in lines if holds(line[len(keys)], sign, count)]
        names = {place: f'k{place}' for place in range(len(keys)) if place != per}
        names |= {len(keys) + place: f'a{place}' for place, aggregate in enumerate(aggregates)
                  if not aggregate.text.startswith('approx')}
        has_limit = self.chance(0.5)
        first: Order = [] if per is None else [(per, False)]
        ties = [(place, False) for place in range(len(keys))]
        lines = ordered(lines, first + self.choose_order(names, has_limit) + ties)
        self.options += ['--per', f'k{per}'] * (per is not None)
        if not has_limit:
            return 'colgroup', lines
        lines, rest = limited(lines, self.choose_limit(), per)
        if keys and not has_having and self.chance(0.6):
            self.options += ['--other']
            others: Groups = defaultdict(list)
            for line in rest:
                key = tuple(line[i] if i == per else '__other__' for i in range(len(keys)))
                others[key] += groups[tuple(line[:len(keys)])]
            lines = ordered(lines + [line_of(key, rows) for key, rows in others.items()], first)
        return 'colgroup', lines

    def difference(self, output: str) -> str | None:
        """The first line of a program's output that is not the answer's."""
        def agrees(value: Any, cell: str) -> bool:
            if isinstance(value, Estimate):
                return abs(int(cell) - value) <= 1 + value / 20
            return spell(value, self.zone) == cell

        printed = [line.split('\t') for line in output.split('\n')[:-1]]
        for number, (line, cells) in enumerate(zip(self.lines, printed), 1):
            if len(line) != len(cells) or not all(map(agrees, line, cells)):
                return f'line {number} is {cells}, not {[spell(v, self.zone) for v in line]}'
        if len(printed) != len(self.lines):
            return f'{len(printed)} lines, not {len(self.lines)}'
        return None
