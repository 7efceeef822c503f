"""A Trino server on loopback, with a Hive catalog of local files."""

import json
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.parquet_peers import ENVIRONMENT, installed

LOOPBACK = "127.0.0.1"
PATIENCE_SECONDS = 600
WITHOUT_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class QueryFailed(Exception):
    pass


@dataclass
class Trino:
    address: str
    rows_read: int = 0  # by the last query

    def query(self, statement: str) -> list[Any]:
        rows: list[Any] = []
        page = {"nextUri": f"{self.address}/v1/statement"}
        body: bytes | None = statement.encode()
        while "nextUri" in page:
            request = urllib.request.Request(page["nextUri"], body, {"X-Trino-User": "test"})
            with WITHOUT_PROXY.open(request, timeout=PATIENCE_SECONDS) as response:
                answer = json.load(response)
            if "error" in answer:
                raise QueryFailed(f"{statement}: {answer['error']['message']}")
            rows += answer.get("data", [])
            self.rows_read = answer["stats"]["processedRows"]
            page, body = answer, None
        return rows


def _configure(folder: Path, home: Path, port: int) -> None:
    (folder / "etc/catalog").mkdir(parents=True)
    (folder / "metastore").mkdir()
    (folder / "plugin").mkdir()
    (folder / "plugin/hive").symlink_to(home / "plugin/hive")
    files = {
        "node.properties": [
            "node.environment=test", "node.id=one", f"node.data-dir={folder}/data",
            f"plugin.dir={folder}/plugin", f"catalog.config-dir={folder}/etc/catalog",
            *(f"node.{name}={LOOPBACK}"
              for name in ("bind-ip", "internal-address", "external-address"))],
        "config.properties": [
            "coordinator=true", "node-scheduler.include-coordinator=true", "web-ui.enabled=false",
            f"http-server.http.port={port}", f"discovery.uri=http://{LOOPBACK}:{port}"],
        "jvm.config": [
            "-Xmx2G", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8",
            "-Duser.timezone=UTC", "-Djava.net.preferIPv4Stack=true",
            "-Djdk.attach.allowAttachSelf=true"],
        "catalog/hive.properties": [
            "connector.name=hive", "hive.metastore=file", "hive.security=allow-all",
            f"hive.metastore.catalog.dir=file://{folder}/metastore", "hive.parquet.time-zone=UTC"]}
    for name, lines in files.items():
        (folder / "etc" / name).write_text("".join(line + "\n" for line in lines))


def _await_scans(trino: Trino, server: "subprocess.Popen[bytes]", log: Path) -> None:
    """It takes statements some seconds before it can scan a table."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            trino.query("CREATE SCHEMA IF NOT EXISTS hive.logs")
            trino.query("CREATE TABLE IF NOT EXISTS hive.logs.ready AS SELECT 1 AS n")
            trino.query("SELECT sum(n) FROM hive.logs.ready")
            return
        except (OSError, QueryFailed) as failure:
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"Trino did not start: {failure}\n{log.read_text()[-3000:]}")
            time.sleep(1)


@contextmanager
def running_trino(folder: Path) -> Iterator[Trino]:
    prefix = installed("trino-server")
    home = prefix / "opt/trino-server"
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    _configure(folder, home, port)
    # The launcher becomes the server.
    with (folder / "log").open("wb") as log, subprocess.Popen(
            [sys.executable, home / "bin/launcher.py", "run", "--etc-dir", folder / "etc",
             "--data-dir", folder / "data"], stdout=log, stderr=log,
            env={**ENVIRONMENT, "PATH": f"{prefix}/lib/jvm/bin:{ENVIRONMENT['PATH']}"}) as server:
        try:
            trino = Trino(f"http://{LOOPBACK}:{port}")
            _await_scans(trino, server, folder / "log")
            yield trino
        finally:
            server.kill()
