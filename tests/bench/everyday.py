"""The everyday questions, each as one logcol command and as SQL that selects FROM log."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from answers import ANY_ORDER, EXACT, Match
from process import Command
from workspace import Workspace

PAGES = "pages.txt"
LOG_FORMATS = ("combined", "timed")


@dataclass(frozen=True)
class Question:
    name: str
    # The program and its options; the input goes last.
    argv: tuple[str, ...]
    sql: str
    match: Match = EXACT
    log_format: str = "combined"
    # A program that the output is piped through.
    then: str | None = None
    # A column that has to have many distinct values for the question to be the hard one.
    many: str | None = None

    def command(self, space: Workspace) -> Command:
        ours = space.logcol(*self.argv, space.packed(space.generated_log(self.log_format)))
        return ours if self.then is None else ours | space.logcol(self.then)


def list_pages(space: Workspace) -> None:
    """Writes PAGES: some popular pages and many rare ones, as in a sitemap."""
    with open(space.generated_log("combined"), encoding="ascii") as lines:
        urls = [line.split(" ")[6] for line in islice(lines, 20_000)]
    paths = dict.fromkeys(url.partition("?")[0] for url in urls
                          if url.startswith(("/blog/", "/docs/")))
    Path(PAGES).write_text("".join(f"{path}\n" for path in islice(paths, 200)), encoding="ascii")


WEEK = ("--since", "2026-10-21", "--until", "2026-10-28")
IN_WEEK = "time >= '2026-10-21' AND time < '2026-10-28'"
PATH = "split_part(url, '?', 1)"
ID = "[0-9]+|[0-9a-fA-F]{16,}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
# This would miss the second of two ids in a row, which loggen never writes.
ROUTE = rf"regexp_replace({PATH}, '/(?:{ID})(/|$)', '/:id\1', 'g')"


def _top_ten(name: str, column: str) -> Question:
    return Question(
        f"top 10 {name}", ("colcount", "-k", column, "-n", "10"),
        f"SELECT count(*) AS n, {column} FROM log GROUP BY 2 ORDER BY n DESC, 2 LIMIT 10",
        many=column)


def _errors_per(name: str, column: str) -> Question:
    return Question(
        f"4xx and 5xx per {name}",
        ("colcount", "-k", f"{column},class(status)", "-w", "status >= 400"),
        f"""SELECT n, {column}, class || 'xx'
            FROM (SELECT count(*) AS n, {column}, status // 100 AS class
                  FROM log WHERE status >= 400 GROUP BY ALL)
            ORDER BY n DESC, {column} NULLS FIRST, class""")


QUESTIONS = (
    Question(
        "requests by status", ("colcount", "-k", "status"),
        "SELECT count(*) AS n, status FROM log GROUP BY status ORDER BY n DESC, status"),
    Question(
        "requests that are not 200", ("colcount", "--rows", "-w", "status != 200"),
        "SELECT count(*) FROM log WHERE status != 200"),
    Question("total bytes", ("colsum", "-c", "bytes"), "SELECT sum(bytes) FROM log"),
    Question(
        "5xx by URL between two instants",
        ("colcount", "-k", "substr(url, 1, 100)", "-w", "status >= 500",
         "--since", "2026-10-20T06:30:00Z", "--until", "2026-10-23T18:30:00Z"),
        """SELECT count(*) AS n, substr(url, 1, 100) FROM log
           WHERE status >= 500 AND time >= '2026-10-20 06:30:00' AND time < '2026-10-23 18:30:00'
           GROUP BY 2 ORDER BY n DESC, 2"""),
    Question(
        "a customer's 5xx rows",
        ("colcat", "-c", "time,host,url,status,ip,agent",
         "-w", "status >= 500 and (host ~ 'acme' or url ~ 'acme')", *WEEK),
        f"""SELECT time, host, url, status, ip, agent FROM log
            WHERE status >= 500 AND {IN_WEEK}
                AND (contains(host, 'acme') OR contains(url, 'acme'))""",
        log_format="timed"),
    Question(
        "a customer's 5xx lines",
        ("colfilter", *WEEK, "status >= 500 and (url ~ 'acme' or referer ~ 'acme')"),
        rf"""SELECT concat(ip, ' ', coalesce(ident, '-'), ' ', coalesce("user", '-'),
                 strftime(time, ' [%d/%b/%Y:%H:%M:%S +0000] "'), method, ' ',
                 replace(url, '"', '\"'), ' ', protocol, '" ', status, ' ',
                 if(bytes = 0, '-', bytes::VARCHAR),
                 ' "', replace(coalesce(referer, '-'), '"', '\"'),
                 '" "', replace(coalesce(agent, '-'), '"', '\"'), '"')
             FROM log WHERE status >= 500 AND {IN_WEEK}
                 AND (contains(url, 'acme') OR contains(referer, 'acme'))""",
        then="logjoin"),
    Question(
        "cache hit ratio", ("colgroup", "-k", "cache", "-a", "count,pct"),
        """SELECT cache, count(*), 100 * count(*) / sum(count(*)) OVER ()
           FROM log GROUP BY cache ORDER BY cache""",
        Match(decimals=(2,)), log_format="timed"),
    Question(
        "error rate per minute",
        ("colgroup", "-k", "minute(time)", "-a", "count,errors=mean:(status >= 500)", "--fill"),
        """WITH busy AS MATERIALIZED (
               SELECT date_trunc('minute', time) AS minute, count(*) AS n,
                   avg((status >= 500)::INT) AS errors
               FROM log GROUP BY 1)
           SELECT minute, coalesce(n, 0), errors
           FROM (SELECT unnest(generate_series(min(minute), max(minute), INTERVAL 1 MINUTE))
                     AS minute FROM busy)
           LEFT JOIN busy USING (minute) ORDER BY minute""",
        Match(decimals=(2,))),
    Question(
        "top 50 clients in detail",
        ("colgroup", "-k", "ip", "-a", "count,distinct:url,distinct:agent,sum:bytes",
         "-s", "-count", "-n", "50"),
        # Finding the 50 first spares the distinct counts of all the others.
        """SELECT ip, count(*) AS n, count(DISTINCT url), count(DISTINCT agent), sum(bytes)
           FROM log
           WHERE ip IN (SELECT ip FROM log GROUP BY ip ORDER BY count(*) DESC, ip LIMIT 50)
           GROUP BY ip ORDER BY n DESC, ip"""),
    Question(
        "latency per route per hour",
        ("colgroup", "-k", "route(url),hour(time)",
         "-a", "p50:duration,p95:duration,p99:duration"),
        f"""SELECT route, hour, p[1], p[2], p[3]
            FROM (SELECT {ROUTE} AS route, date_trunc('hour', time) AS hour,
                      quantile_disc(duration, [0.5, 0.95, 0.99]) AS p
                  FROM log GROUP BY ALL)
            ORDER BY route, hour""",
        Match(decimals=(2, 3, 4)), log_format="timed"),
    Question(
        "days in Asia/Kolkata",
        ("colgroup", "-k", "day(time)", "-a", "count", "--tz", "Asia/Kolkata"),
        # A fixed offset is much faster than asking ICU about each row.
        """SELECT strftime(day, '%Y-%m-%dT00:00:00+05:30'), n
           FROM (SELECT make_timestamp(epoch_us(time) + 19800000000)::DATE AS day, count(*) AS n
                 FROM log GROUP BY 1)
           ORDER BY day"""),
    Question(
        "a 25-hour day in Europe/Berlin",
        ("colgroup", "-k", "hour(time)", "-a", "count", "--tz", "Europe/Berlin",
         "--since", "2026-10-25", "--until", "2026-10-26"),
        """SELECT strftime(local, '%Y-%m-%dT%H:%M:%S+0') || date_diff('hour', hour, local) || ':00',
               n
           FROM (SELECT *, timezone('Europe/Berlin', timezone('UTC', hour)) AS local
                 FROM (SELECT date_trunc('hour', time) AS hour, count(*) AS n FROM log
                       WHERE time >= '2026-10-24 22:00:00' AND time < '2026-10-25 23:00:00'
                       GROUP BY 1))
           ORDER BY hour"""),
    _errors_per("agent", "agent"),
    _errors_per("client", "ip"),
    Question(
        "ten largest responses",
        ("colcat", "-c", "bytes,time,url", "-s", "-bytes,time,url", "-n", "10"),
        "SELECT bytes, time, url FROM log ORDER BY bytes DESC, time, url LIMIT 10"),
    Question(
        "busiest second", ("colcount", "-k", "second(time)", "-n", "1"),
        "SELECT count(*) AS n, time FROM log GROUP BY time ORDER BY n DESC, time LIMIT 1"),
    Question(
        "top 100 paths of each hour",
        ("colgroup", "-k", "hour(time),path(url)", "-a", "count", "-s", "-count", "-n", "100",
         "--per", "hour", "--other"),
        f"""SELECT hour, if(place <= 100, path, '__other__'), sum(n)
            FROM (SELECT *, row_number() OVER (PARTITION BY hour ORDER BY n DESC, path) AS place
                  FROM (SELECT date_trunc('hour', time) AS hour, {PATH} AS path, count(*) AS n
                        FROM log GROUP BY ALL))
            GROUP BY ALL""",
        ANY_ORDER),
    Question(
        "hits per day for listed paths",
        ("colgroup", "-k", "day(time),path(url)", "-a", "count", "-w", f"path(url) in @{PAGES}"),
        f"""SELECT date_trunc('day', time), path, count(*)
            FROM (SELECT time, {PATH} AS path FROM log)
            SEMI JOIN read_csv('{PAGES}', auto_detect = false, header = false, quote = '',
                columns = {{path: 'VARCHAR'}}) USING (path)
            GROUP BY ALL ORDER BY 1, 2"""),
    _top_ten("URLs", "url"),
    _top_ten("clients", "ip"),
)
