"""Drives headless Chromium by its DevTools protocol, over a pair of pipes."""

import base64
import fcntl
import json
import os
import select
import shutil
import tempfile
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 120
FLAGS = ("--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic",
         "--no-first-run", "--disable-background-networking", "--disable-component-update",
         "--disable-sync", "--hide-scrollbars", "--host-resolver-rules=MAP * ~NOTFOUND")
UNTIL_SHOWN = """new Promise(function wait(done) {
    document.querySelector('[aria-busy=true]') ? setTimeout(wait, 10, done) : done() })"""


class Browser:
    """One tab. events holds what has happened since the last open()."""

    def __init__(self) -> None:
        program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        if program is None:
            raise OSError("chromium is not on PATH, and CHROMIUM does not name it")
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        commands, self.to_browser = os.pipe()
        self.from_browser, replies = os.pipe()
        # It reads descriptor 3 and writes 4, which the pipes themselves may be.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (commands, replies)]
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = os.posix_spawn(
            program, [program, *FLAGS, *as_root, f"--user-data-dir={self.profile.name}"],
            os.environ,
            file_actions=[(os.POSIX_SPAWN_DUP2, ends[0], 3), (os.POSIX_SPAWN_DUP2, ends[1], 4),
                          (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)])
        for end in (commands, replies, *ends):
            os.close(end)
        self.unread = b""
        self.calls = 0
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self) -> None:
        self.session = {}
        self.call("Browser.close")
        os.waitpid(self.process, 0)
        os.close(self.to_browser)
        os.close(self.from_browser)
        self.profile.cleanup()

    def _receive(self) -> Any:
        while b"\0" not in self.unread:
            is_ready = select.select([self.from_browser], [], [], PATIENCE_SECONDS)[0]
            more = os.read(self.from_browser, 1 << 20) if is_ready else b""
            if not more:
                raise OSError("chromium does not answer")
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: Any) -> Any:
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        os.write(self.to_browser, json.dumps(request).encode() + b"\0")
        while (reply := self._receive()).get("id") != self.calls:
            pass
        if "error" in reply:
            raise OSError(f"{method}: {reply['error']}")
        return reply["result"]

    def happened(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def evaluate(self, script: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True,
                          awaitPromise=True)
        if "exceptionDetails" in reply:
            raise OSError(f"{script}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def resize(self, width: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900,
                  deviceScaleFactor=1, mobile=False)
        self.evaluate("new Promise(requestAnimationFrame)")

    def open(self, page: Path, width: int = 1280, scheme: str = "light") -> None:
        self.resize(width)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=page.resolve().as_uri())
        while not self.happened("Page.loadEventFired"):
            self._receive()
        self.evaluate(UNTIL_SHOWN)

    def press(self, key: str) -> None:
        code = {"Tab": 9, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}[key]
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, code=key,
                      windowsVirtualKeyCode=code)

    def screenshot(self, path: Path) -> None:
        area = self.call("Page.getLayoutMetrics")["cssContentSize"]
        shot = self.call("Page.captureScreenshot", captureBeyondViewport=True,
                         clip={**area, "scale": 1})
        path.write_bytes(base64.b64decode(shot["data"]))
