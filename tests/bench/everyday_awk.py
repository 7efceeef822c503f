"""The everyday questions for mawk and sort. They rely on loggen's zone, which is always UTC."""

from pathlib import Path

from everyday import PAGES
from process import Command, command
from workspace import THREADS

# iso and epoch take a stamp as in $4, "[19/Oct/2026:00:00:00", or as much of it as is a bucket.
FUNCTIONS = r"""
    function iso(stamp) {
        stamp = stamp substr("[dd/Mmm/yyyy:00:00:00", length(stamp) + 1)
        return sprintf("%s-%02d-%sT%sZ", substr(stamp, 9, 4),
            index("  JanFebMarAprMayJunJulAugSepOctNovDec", substr(stamp, 5, 3)) / 3,
            substr(stamp, 2, 2), substr(stamp, 14))
    }
    function epoch(stamp) { stamp = iso(stamp); gsub(/[-T:Z]/, " ", stamp); return mktime(stamp) }
    function within(time, since, until) { return time >= since && time < until }
    function plain(text) { gsub(/\\"/, "\"", text); return text == "-" ? "" : text }
    function path(url,  at) { return (at = index(url, "?")) ? substr(url, 1, at - 1) : url }
    BEGIN { OFS = SUBSEP = "\t" }
"""
TABS = r'BEGIN { FS = "\t" } '
COUNTS = " END { for (key in n) print n[key], key }"
WEEK = '"2026-10-21", "2026-10-28"'
HEX = "[0-9a-fA-F]"
ID = "|".join(("[0-9]+", HEX * 16 + "+", "-".join(HEX * digits for digits in (8, 4, 4, 4, 12))))


def _awk(program: str, *settings: str) -> Command:
    return command("env", *settings, "mawk", FUNCTIONS + program)


def _sort(*keys: str) -> Command:
    return command("sort", "-t", "\t", "-S", "4G", f"--parallel={THREADS}", *keys)


def _largest(count: int | None = None) -> Command:
    ranked = _sort("-k1,1nr", "-k2")
    return ranked if count is None else ranked | command("sed", "-n", f"1,{count}p")


def _top_ten(field: str) -> Command:
    return (_awk(f"{{ n[{field}]++ }} END {{ for (key in n) print n[key], plain(key) }}")
            | _largest(10))


def _clients_in_detail(gzipped: Path) -> Command:
    """Reading the log twice is faster than keeping every client's URLs."""
    return _awk("{ n[$1]++ }" + COUNTS) | _largest(50) | _awk(r"""
        { count[$2] = $1; ranked[++clients] = $2 }
        END {
            while (("zcat \"$LOG\"" | getline line) > 0)
                if (substr(line, 1, index(line, " ") - 1) in count) {
                    $0 = line
                    agent = quoted[split($0, quoted, /" "/)]
                    urls[$1] += !seen_url[$1, $7]++
                    agents[$1] += agent != "-\"" && !seen_agent[$1, agent]++
                    bytes[$1] += $10
                }
            for (i = 1; i <= clients; i++) {
                ip = ranked[i]
                print ip, count[ip], urls[ip], agents[ip], sprintf("%.0f", bytes[ip])
            }
        }""", f"LOG={gzipped}")


def _latency() -> Command:
    """Durations are padded, since sort is fastest on whole lines."""
    return _awk(TABS + rf"""
        NR > 1 {{
            route = path($5) "/"
            if (route ~ /[0-9]/)
                gsub(/\/({ID})\//, "/:id/", route)
            print substr(route, 1, length(route) - 1), substr($1, 1, 13),
                substr("000000000", length($10)) $10
        }}""") | _sort() | _awk(TABS + r"""
        function rank(percent) { return sorted[int((n * percent + 99) / 100)] + 0 }
        function flush() { if (n) print route, hour ":00:00Z", rank(50), rank(95), rank(99); n = 0 }
        $2 != hour || $1 != route { flush(); route = $1; hour = $2 }
        { sorted[++n] = $3 }
        END { flush() }""")


def _top_paths() -> Command:
    """An hour's counts go out once a later one is well under way, which keeps the table small."""
    return _awk("""
        function flush(all,  key) {
            for (key in n)
                if (all || substr(key, 1, 15) != hour && substr(key, 1, 15) != before) {
                    print substr(key, 1, 15), 1999999999 - n[key], plain(substr(key, 17))
                    delete n[key]
                }
        }
        { n[now = substr($4, 1, 15), path($7)]++ }
        !(now in begun) { begun[now]; before = hour; hour = now; flush(0) }
        END { flush(1) }""") | _sort() | _awk(TABS + """
        ++place[$1] <= 100 { print iso($1), $3, 1999999999 - $2; next }
        { other[$1] += 1999999999 - $2 }
        END { for (hour in other) print iso(hour), "__other__", other[hour] }""")


def readers(gzipped: Path) -> dict[str, Command]:
    """By the question's name, what follows zcat of this log."""
    return {
        "requests by status": _awk("{ n[$9]++ }" + COUNTS) | _largest(),
        "requests that are not 200": _awk("$9 != 200 { n++ } END { print n }"),
        "total bytes": _awk(r'{ sum += $10 } END { printf "%.0f\n", sum }'),
        "5xx by URL between two instants": _awk("""
            $9 >= 500 && within(iso($4), "2026-10-20T06:30", "2026-10-23T18:30") {
                n[substr(plain($7), 1, 100)]++
            }""" + COUNTS) | _largest(),
        "a customer's 5xx rows": _awk(TABS + f"""
            /acme/ && $6 >= 500 && within($1, {WEEK}) && ($3 ~ /acme/ || $5 ~ /acme/) {{
                print $1, $3, $5, $6, $2, $9
            }}"""),
        "a customer's 5xx lines": _awk(
            f"/acme/ && $9 >= 500 && within(iso($4), {WEEK}) && ($7 ~ /acme/ || $11 ~ /acme/)"),
        "cache hit ratio": _awk(TABS + """
            NR > 1 { n[$11]++ }
            END { for (key in n) print key, n[key], sprintf("%.7f", 100 * n[key] / (NR - 1)) }
            """) | _sort(),
        "error rate per minute": _awk("""
            { n[minute = substr($4, 1, 18)]++ }
            $9 >= 500 { errors[minute]++ }
            END {
                for (minute in n) {
                    cells[at = epoch(minute)] = sprintf("%d\\t%.7f", n[minute],
                        errors[minute] / n[minute])
                    if (!first || at < first) first = at
                    if (at > last) last = at
                }
                for (at = first; at <= last; at += 60)
                    print strftime("%FT%TZ", at), at in cells ? cells[at] : "0\\t"
            }"""),
        "top 50 clients in detail": _clients_in_detail(gzipped),
        "latency per route per hour": _latency(),
        "days in Asia/Kolkata": _awk("""
            { n[substr($4, 1, 18)]++ }
            END {
                for (minute in n) days[strftime("%F", epoch(minute) + 19800)] += n[minute]
                for (day in days) print day "T00:00:00+05:30", days[day]
            }""") | _sort(),
        "a 25-hour day in Europe/Berlin": _awk("""
            { n[substr($4, 1, 15)]++ }
            END { for (hour in n) print epoch(hour), n[hour] }""") | _sort() | _awk("""
            (local = strftime("%FT%T%z", $1)) ~ /^2026-10-25/ {
                print substr(local, 1, 22) ":" substr(local, 23), $2
            }""", "TZ=Europe/Berlin"),
        "4xx and 5xx per agent": _awk("""
            $9 >= 400 {
                agent = quoted[split($0, quoted, /" "/)]
                n[plain(substr(agent, 1, length(agent) - 1)), substr($9, 1, 1) "xx"]++
            }""" + COUNTS) | _largest(),
        "4xx and 5xx per client":
            _awk('$9 >= 400 { n[$1, substr($9, 1, 1) "xx"]++ }' + COUNTS) | _largest(),
        "ten largest responses": _awk("""
            $10 + 0 >= best[10] + 0 {
                for (i = 10; i > 1 && best[i - 1] + 0 < $10 + 0; i--) best[i] = best[i - 1]
                best[i] = $10
                print $10, iso($4), plain($7)
            }""") | _largest(10),
        "busiest second": _awk("""
            ++n[$4] > most { most++ }
            END { for (key in n) if (n[key] == most) print most, iso(key) }""") | _largest(1),
        "top 100 paths of each hour": _top_paths(),
        "hits per day for listed paths": _awk(f"""
            BEGIN {{ while ((getline page < "{PAGES}") > 0) listed[page] }}
            (page = path($7)) in listed {{ n[substr($4, 1, 12), page]++ }}
            END {{ for (key in n) print iso(substr(key, 1, 12)), substr(key, 14), n[key] }}
            """) | _sort(),
        "top 10 URLs": _top_ten("$7"),
        "top 10 clients": _top_ten("$1"),
    }
