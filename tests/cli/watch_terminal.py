#!/usr/bin/env python3
"""watch_terminal.py REGEX SCRIPT: runs the script on a terminal, and prints what it wrote there.
Its command "stall" returns only once the terminal has got something that matches."""

import os
import pty
import re
import select
import signal
import sys
import time
from contextlib import suppress

PATIENCE_SECONDS = 30

waiting, release = os.pipe()
os.set_inheritable(waiting, True)
shell, terminal = pty.fork()
if shell == 0:
    script = f"stall() {{ cat <&{waiting}; }}; {sys.argv[2]}"
    os.execvpe("bash", ["bash", "-o", "pipefail", "-c", script], os.environ | {"TERM": "xterm"})

shown = b""
is_stalled = True
deadline = time.monotonic() + PATIENCE_SECONDS
# Reading fails once the script has ended.
with suppress(OSError):
    while (left := deadline - time.monotonic()) > 0 and select.select([terminal], [], [], left)[0]:
        shown += os.read(terminal, 65536)
        if is_stalled and re.search(sys.argv[1].encode(), shown):
            os.close(release)
            is_stalled = False
    os.killpg(shell, signal.SIGKILL)
sys.stdout.buffer.write(shown)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(shell, 0)[1]) or is_stalled)
