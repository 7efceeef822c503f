"""The programs under test, their inputs, and what is kept between runs."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from process import Command, command, run

THREADS = 2
# Two weeks from this Monday hold Berlin's 25-hour day, 25 October.
START = "2026-10-19T00:00:00Z"
REAL_LOGS = ("blog.log.gz", "telco.log.gz")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


@dataclass(frozen=True)
class Workspace:
    """Paths here are absolute. Sections run in a scratch directory, for all other files."""

    programs: Path
    cache: Path
    shared: Path
    rows: int
    seed: int
    runs: int

    def logcol(self, program: str, *arguments: str | Path) -> Command:
        return command(self.programs / program, "-j", str(THREADS), *arguments)

    def cached(self, name: str, maker: Command) -> Path:
        """The output of maker, made again when its arguments or its programs' bytes change."""
        programs = [digest(Path(stage[0]).read_bytes()) for stage in maker.stages]
        arguments = [stage[1:] for stage in maker.stages]
        path = self.cache / f"{digest(repr((programs, arguments)).encode())}-{name}"
        if not path.exists():
            # Logs are large, so one version of each is enough.
            for stale in self.cache.glob(f"{'?' * 12}-{name}"):
                stale.unlink()
            run(maker, Path("unfinished"))
            os.replace("unfinished", path)
        return path

    def derived(self, source: Path, suffix: str, maker: Command) -> Path:
        """As cached, for a maker that names a cached source."""
        return self.cached(source.name.partition("-")[2] + suffix, maker)

    def generated_log(self, log_format: str, rows: int | None = None) -> Path:
        count = str(rows or self.rows)
        loggen = command(self.programs / "loggen", "-f", log_format, "-n", count,
                         "-s", str(self.seed), "--start", START)
        return self.cached(f"{log_format}-{count}-{self.seed}.log", loggen)

    def gzipped(self, log: Path) -> Path:
        return self.derived(log, ".gz", command("gzip", "-6", "-n", "-c", log))

    def real_logs(self) -> dict[str, Path]:
        """Those that are present, unpacked, by name."""
        logs = {}
        for name in REAL_LOGS:
            packed = self.shared / "logs" / name
            if packed.exists():
                logs[packed.stem] = self.cached(packed.stem, command("gzip", "-d", "-c", packed))
            else:
                print(f"skipped: {packed} is absent")
        return logs
