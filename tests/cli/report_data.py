"""Writes each section of the data in the report on stdin as data/NAME, in tab-separated text.

Times come oldest first, a page by its name, and the names of the sections that lack rows go in
data/more.
"""

import base64
import gzip
import json
import re
import sys
from pathlib import Path

text = sys.stdin.buffer.read().decode("utf-8")
assert len(re.findall("<script|</script|<!--", text, re.IGNORECASE)) == 4
data, = re.findall(r'<script id="data"[^>]*>\n([^<\n]*)\n</script>', text)
sections = json.loads(data if data[0] == "{" else gzip.decompress(base64.b64decode(data)),
                      parse_float=str)
tables = {name: section["rows"] for name, section in sections.items()}
for grain in ("hour", "day", "month", "year"):
    tables[grain].reverse()
if "pages" in tables:
    for row in tables["page_totals"]:
        row[:1] = tables["pages"][row[0]]
    days, tables["page_days"] = tables["page_days"], []
    for time, numbers in reversed(days):
        page = 0
        for distance, hits in zip(numbers[::2], numbers[1::2]):
            page += distance
            tables["page_days"].append([time[:10], *tables["pages"][page], hits])
tables["more"] = [[name] for name, section in sections.items() if section["more"]]
Path("data").mkdir(exist_ok=True)
for name, rows in tables.items():
    lines = ("\t".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)
    Path("data", name).write_text("".join(lines), encoding="utf-8")
