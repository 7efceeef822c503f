"""The programs under test, their inputs, and what is kept between runs."""

import functools
import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from process import Command, command, run

THREADS = 2
# Two weeks from this Monday hold Berlin's 25-hour day, 25 October.
START = "2026-10-19T00:00:00Z"
REAL_LOGS = ("blog.log.gz", "telco.log.gz")
LOGGEN_SOURCE = Path(__file__).resolve().parent / "loggen"
# These have long lines, and get a quarter of the rows.
WIDE_FORMATS = ("alb", "cloudfront", "json")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


@functools.cache
def _version(program: Path) -> str:
    """loggen goes by its source, so that building it again does not cost all the logs."""
    is_loggen = program.name == "loggen"
    files = sorted(LOGGEN_SOURCE.glob("*.[ch]")) if is_loggen else [program]
    return digest(b"".join(file.read_bytes() for file in files))


def _product(maker: Command) -> Path:
    assert maker.product is not None
    if not maker.product.exists():
        run(maker)
        os.sync()
    return maker.product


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
        """The output of maker, made again when its arguments or its programs change."""
        programs = [_version(Path(stage[0])) for stage in maker.stages]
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
        count = str(rows or (self.rows // 4 if log_format in WIDE_FORMATS else self.rows))
        loggen = command(self.programs / "loggen", "-f", log_format, "-n", count,
                         "-s", str(self.seed), "--start", START)
        return self.cached(f"{log_format}-{count}-{self.seed}.log", loggen)

    def gzipped(self, log: Path) -> Path:
        return self.derived(log, ".gz", command("gzip", "-6", "-n", "-c", log))

    def packing(self, log: Path) -> Command:
        packed = Path(f"{log.name}.col.gz")
        # loggen's timed format is plain TSV.
        packer = ("colcat", "--header-in") if "-timed-" in log.name else ("logsplit",)
        return self.logcol(*packer, "-o", packed, log).making(packed)

    def storing(self, logs: Path) -> Command:
        store = Path(f"{logs.name}.store")
        return self.logcol("logstore", "add", store, logs).making(store)

    # These three are made once in a run, by the first section that wants or times them.
    def packed(self, log: Path) -> Path:
        return _product(self.packing(log))

    def store(self, logs: Path) -> Path:
        return _product(self.storing(logs))

    def directory(self, log: Path) -> Path:
        columns = Path(f"{log.name}.cols")
        return _product(self.logcol("logsplit", "-d", columns, log).making(columns))

    def fingerprinted(self, pipeline: Command) -> Command:
        """For an answer that is too large to keep."""
        return pipeline | command(self.programs / "linesum")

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
