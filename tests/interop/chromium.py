"""Opens reports in headless Chromium, and checks what they show against a count made here."""
# packages: chromium fonts-liberation tzdata

import json
import math
import os
import random
import subprocess
import tempfile
import unittest
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from support.browser import Browser

BIN = Path(os.environ["BIN"])
ZONE = ZoneInfo("Europe/Berlin")
Request = dict[str, Any]

# As logged, and as the page must show it.
HOSTILE = {
    b"/</script><script>window.ran=1</script>": "/</script><script>window.ran=1</script>",
    b"/<!--<script>": "/<!--<script>",
    b"/<img/src=x/onerror=window.ran=1>": "/<img/src=x/onerror=window.ran=1>",
    b"javascript:window.ran=1": "javascript:window.ran=1",
    b"/&lt;@data@${1}": "/&lt;@data@${1}",
    "/\u202egnp.exe\u2066\u2028".encode(): r"/\u{202e}gnp.exe\u{2066}\u{2028}",
    b"/\xff\xc0": r"/\xFF\xC0",
    b"__other__": "__other__",
    b"__proto__": "__proto__",
    b"/" + b"W" * 5000: "/" + "W" * 239 + "…",
}


def make_requests(count: int, days: int) -> list[Request]:
    """They cross the night on which Berlin's clocks go back, and 22 October has none."""
    draw = random.Random(1)
    start = datetime(2024, 10, 19, 22, tzinfo=timezone.utc)
    times = (start + timedelta(seconds=draw.randrange(days * 86400)) for _ in range(count))
    return [{"time": time, "ip": f"192.0.2.{draw.randrange(200)}",
             "url": f"/p{draw.randrange(1 + draw.randrange(80))}",
             "status": draw.choice([200] * 6 + [304, 404, 500, 503]), "bytes": 1000,
             "request_time": draw.randrange(1, 999) / 1000, "cache": draw.choice(["Hit", "Miss"]),
             "country": draw.choice(["DE", "DE", "JP"]), "referer": "https://a.test/x",
             "agent": "Googlebot/2.1"}
            for time in sorted(times) if f"{time.astimezone(ZONE):%d%m}" != "2210"]


def as_json_log(requests: Sequence[Request]) -> bytes:
    return "".join(json.dumps(one, default=datetime.isoformat) + "\n" for one in requests).encode()


def percentile(requests: Sequence[Request], percent: int) -> str:
    ordered = sorted(one["request_time"] for one in requests)
    return f"{round(1000 * ordered[math.ceil(len(ordered) * percent / 100) - 1])} ms"


def measures(requests: Sequence[Request]) -> dict[str, str]:
    classes = Counter(one["status"] // 100 for one in requests)
    return {"Hits": f"{len(requests):,}", "Visitors": str(len({one["ip"] for one in requests})),
            "Successes": f"{classes[2] + classes[3]:,}", "4xx": f"{classes[4]:,}",
            "5xx": f"{classes[5]:,}",
            **{f"p{n}": percentile(requests, n) if requests else "–" for n in (50, 95, 99)}}


def bucket_name(time: datetime, grain: str) -> str:
    local = time.astimezone(ZONE)
    day = f"{local:%a} {local.day} {local:%b %Y}"
    return {"Hour": f"{day}, {local:%H}:00 {local.isoformat()[-6:]}", "Day": day,
            "Month": f"{local:%b %Y}", "Year": f"{local:%Y}"}[grain]


class Report(unittest.TestCase):
    browser: Browser
    requests = make_requests(6000, 13)

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = self.folder / "report.html"

    def tearDown(self) -> None:
        asked = [event["request"]["url"]
                 for event in self.browser.happened("Network.requestWillBeSent")]
        self.assertEqual([url for url in asked if url != "data:,"], [self.page.as_uri()])
        self.assertEqual(self.browser.happened("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.happened("Log.entryAdded"), [])
        self.assertEqual(self.texts("[role=alert]"), [])
        self.assertNotRegex(self.browser.evaluate("document.querySelector('main').outerHTML"),
                            "NaN|undefined|Infinity")

    def show(self, log: bytes, *options: str, pages: Sequence[str] = (), width: int = 1280) -> None:
        stream = subprocess.check_output([BIN / "logsplit", "--strict"], input=log)
        if pages:
            (self.folder / "pages").write_text("\n".join(pages))
            options += ("--pages", str(self.folder / "pages"))
        subprocess.run([BIN / "logreport", "--tz", ZONE.key, "-o", self.page, *options],
                       input=stream, check=True)
        self.browser.open(self.page, width)

    def each(self, selector: str, expression: str) -> Any:
        return self.browser.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(it => {expression})")

    def texts(self, selector: str) -> Any:
        return self.each(selector, "it.textContent")

    def rows(self, holder: str) -> Any:
        return self.each(f"{holder} tbody tr", "[...it.cells].map(cell => cell.textContent)")

    def click(self, selector: str, text: str) -> None:
        done = self.each(selector, f"it.textContent == {json.dumps(text)} && !it.click()")
        self.assertIn(True, done)
        self.browser.evaluate("new Promise(done => setTimeout(done, 50))")

    def cards(self) -> dict[str, str]:
        return dict(zip(self.texts(".card dt"), self.texts(".card .figure")))

    def assert_fits(self) -> None:
        self.assertEqual(self.browser.evaluate("document.documentElement.scrollWidth"),
                         self.browser.evaluate("innerWidth"))
        self.assertNotIn(True, self.each(".panel:not(.scroller)",
                                         "it.scrollWidth > it.clientWidth"))

    def test_cards(self) -> None:
        self.show(as_json_log(self.requests))
        total, count = measures(self.requests), len(self.requests)
        cached = sum(one["cache"] == "Hit" for one in self.requests)
        self.assertEqual(self.cards(), {
            **{name: total[name] for name in ("Hits", "Visitors", "Successes")},
            "Errors": f"{sum(one['status'] >= 400 for one in self.requests):,}",
            "Data sent": f"{count / 1000:.3g} MB", "Cache ratio": f"{cached / count:.1%}",
            "Median latency": total["p50"]})

    def test_each_grain_has_every_bucket(self) -> None:
        self.show(as_json_log(self.requests))
        self.click("summary", "Show the numbers")
        first, last = self.requests[0]["time"], self.requests[-1]["time"]
        hours = [first.replace(minute=0, second=0) + timedelta(hours=n) for n in range(13 * 24)]
        self.assertEqual(hours[-1].hour, last.hour)
        for grain in ("Year", "Month", "Day", "Hour"):
            buckets: dict[str, list[Request]] = {bucket_name(hour, grain): [] for hour in hours}
            for one in self.requests:
                buckets[bucket_name(one["time"], grain)].append(one)
            self.click("#time label", grain)
            names, wanted = self.texts("#time thead th"), measures([])
            self.assertEqual(
                [(row[0], {name: row[names.index(name)] for name in wanted})
                 for row in self.rows("#time")],
                [(name, measures(requests)) for name, requests in buckets.items()])

    def test_bars_are_as_tall_as_the_scale_says(self) -> None:
        first, *_, last = self.requests
        days = [first | {"status": 200}] * 30 + [last | {"status": 500}] * 10
        self.show(as_json_log(days))
        self.assertEqual(self.texts(".wide .level"), ["0", "10", "20", "30"])
        heights = self.each(".wide .plot path", "Math.round(it.getBBox().height)")
        self.assertEqual(heights, [100, 0, 33])

    def test_tables_add_up_with_other(self) -> None:
        self.show(as_json_log(self.requests))
        paths = sorted(Counter(one["url"] for one in self.requests).items(),
                       key=lambda pair: (-pair[1], pair[0]))
        for shown in (10, 50):
            rest = ("__other__", sum(hits for _, hits in paths[shown:]))
            self.assertEqual([row[:2] for row in self.rows("#paths")],
                             [[path, f"{hits:,}"] for path, hits in (*paths[:shown], rest)])
            self.each("#paths button", "it.click()")
        failed = Counter((one["url"], one["status"]) for one in self.requests
                         if one["status"] >= 500)
        (url, status), hits = min(failed.items(), key=lambda pair: (-pair[1], pair[0]))
        self.assertEqual(self.rows("#failures")[0][:3], [url, str(status), str(hits)])
        self.assertEqual(sum(int(row[2].replace(",", "")) for row in self.rows("#failures")),
                         failed.total())
        self.assertEqual(self.texts("#countries small"), ["Germany", "Japan"])
        self.assertEqual(self.texts("#referrers bdi, #devices bdi"), ["a.test", "bot"])

    def test_listed_pages(self) -> None:
        self.show(as_json_log(self.requests),
                  pages=["/never", *(f"https://x.test/p{n}" for n in range(20))])
        days: dict[str, int] = defaultdict(int)
        for one in self.requests:
            days[bucket_name(one["time"], "Day")] += one["url"] == "/p3"
        self.click("#pages button", "/p3")
        self.click("#pages summary", "Show the numbers")
        self.assertEqual(dict(self.rows("#pages details")),
                         {"Tue 22 Oct 2024": "0"} | {day: str(n) for day, n in days.items()})
        self.click("#pages button", "›")
        self.assertEqual(len(self.rows("#pages .ranked")), 6)
        self.click("#pages label", "No hits")
        self.assertEqual(self.rows("#pages .ranked"), [["/never", "", "0", "0"]])
        self.click("#pages label", "All")
        self.each("[type=search]", "it.focus()")
        self.browser.call("Input.insertText", text="P19")
        self.assertEqual(self.texts("#pages .label"), ["/p19"])

    def test_keyboard_and_names(self) -> None:
        self.show(as_json_log(self.requests))
        for key in ("Tab", "Tab", "ArrowRight", "Tab", "Home", "ArrowRight"):
            self.browser.press(key)
        day = [one for one in self.requests if one["time"].astimezone(ZONE).day == 21]
        said = self.browser.evaluate("document.activeElement.ariaValueText")
        self.assertRegex(said, f"^Mon 21 Oct 2024: Hits {len(day)}, ")
        self.assertEqual(self.texts(".tip b")[:2], ["Mon 21 Oct 2024", str(len(day))])
        controls = [node for node in self.browser.call("Accessibility.getFullAXTree")["nodes"]
                    if node.get("role", {}).get("value") in ("button", "radio", "slider", "table")]
        self.assertGreater(len(controls), 20)
        self.assertEqual([node for node in controls if not node["name"]["value"]], [])

    def test_themes(self) -> None:
        self.show(as_json_log(self.requests))
        red = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
        self.assertGreater(self.browser.evaluate(red), 200)
        self.browser.open(self.page, scheme="dark")
        self.assertLess(self.browser.evaluate(red), 50)
        self.each("#theme", "it.click()")
        self.assertGreater(self.browser.evaluate(red), 200)

    def test_phone(self) -> None:
        self.show(as_json_log(self.requests), pages=["/p1", "/" + "long" * 50], width=320)
        self.click("#time label", "Hour")
        self.click("summary", "Show the numbers")
        self.assert_fits()
        later = self.rows("#time")
        self.click("#time button", "‹")
        self.assertLess(len(later), 13 * 24)
        self.assertEqual(len(self.rows("#time")), len(later))
        self.assertNotIn(self.rows("#time")[-1], later)
        self.each(".wide .plot", "it.focus()")
        self.assert_fits()

    def test_logged_text_stays_text(self) -> None:
        line = b'192.0.2.1 - - [05/Mar/2024:10:00:00 +0000] "GET %b HTTP/1.1" 500 5 "-" "%b"\n'
        title = "</title><script>window.ran=1</script>"
        self.show(b"".join(line % (text, text) for text in HOSTILE), "--title", title,
                  pages=["/<!--<script>"], width=320)
        self.assert_fits()
        for holder in ("#paths", "#agents", "#failures"):
            self.each(f"{holder} button", "it.click()")
            self.assertCountEqual(self.texts(f"{holder} .label"), HOSTILE.values())
        self.assert_fits()
        self.assertEqual(self.texts("title, h1, #pages .label"), [title, title, "/<!--<script>"])
        self.assertEqual(self.each("a, img, script", "it.tagName"), ["SCRIPT"] * 2)
        self.assertIsNone(self.browser.evaluate("window.ran"))

    def test_the_policy_forbids_loading(self) -> None:
        self.show(as_json_log(self.requests))
        # A data: URL, so that nothing is sent anywhere if it fails.
        outcome = self.browser.evaluate("fetch('data:,x').then(() => 'loaded', () => 'refused')")
        self.assertEqual(outcome, "refused")
        self.browser.open(self.page)

    def test_panels_without_a_column_are_left_out(self) -> None:
        for columns, cards, headings in (
                (["time", "url"], ["Hits"], ["Traffic", "Top paths"]),
                (["status", "ip"], ["Hits", "Visitors", "Successes", "Errors"],
                 ["Status codes", "Clients"])):
            self.show(as_json_log([{name: one[name] for name in columns} for one in self.requests]))
            self.assertEqual(list(self.cards()), cards)
            self.assertEqual(self.texts("h3"), headings)

    def test_no_rows(self) -> None:
        self.show(as_json_log(self.requests), "--since", "2030-01-01", pages=["/p1"])
        self.assertEqual(self.cards(), {"Hits": "0"})
        self.assertEqual(self.texts("#filters li"), ["since 2030-01-01"])
        self.assertEqual(self.rows("#pages"), [["/p1", "0"]])

    def test_times_that_are_far_apart(self) -> None:
        times = [datetime(year, 6, 1, tzinfo=timezone.utc) for year in (1970, 2024, 9999)]
        self.show(as_json_log([self.requests[0] | {"time": time} for time in times]))
        self.click("summary", "Show the numbers")
        for grain in ("Hour", "Day", "Month", "Year"):
            self.click("#time label", grain)
            self.assertEqual(self.rows("#time")[-1][:2], [bucket_name(times[-1], grain), "1"])

    def test_a_year_of_many_pages_is_packed_and_cut(self) -> None:
        draw = random.Random(2)
        requests = [{"time": self.requests[0]["time"] + timedelta(hours=n // 70), "status": 200,
                     "url": f"/page/{draw.randrange(20000)}"} for n in range(365 * 24 * 70)]
        self.show(as_json_log(requests), pages=[f"/page/{n}" for n in range(20000)])
        self.assertLess(self.page.stat().st_size, 1_000_000)
        self.assertEqual(self.cards()["Hits"], f"{len(requests):,}")
        hits = Counter(one["url"] for one in requests)
        page, _, shown = self.rows("#pages .ranked")[0]
        self.assertEqual([int(shown), hits[page]], [max(hits.values())] * 2)
        self.assertRegex(self.texts("#pages > .note")[0], "days before .* are left out")
        self.click("#pages summary", "Show the numbers")
        days = Counter(bucket_name(one["time"], "Day") for one in requests if one["url"] == page)
        rows = self.rows("#pages details")
        self.assertGreater(len(rows), 90)
        self.assertEqual(rows, [[day, str(days[day])] for day, _ in rows])


if __name__ == "__main__":
    unittest.main()
