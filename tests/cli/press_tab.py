#!/usr/bin/env python3
"""press_tab.py SHELL SHARE: types each line of stdin into the shell, on a terminal, with the
completions that are installed under SHARE. A tab in a line is pressed, with the cursor there.
Prints the words that the shell then makes of each line, with a tab between them."""

import os
import pty
import select
import signal
import sys
import termios
import time
from pathlib import Path

LINE_START, LINE_END, BACK = "\x01", "\x05", "\x02"
PATIENCE_SECONDS = 20

SHELLS = {
    "bash": (["bash", "--norc", "--noprofile"],
             "source /usr/share/bash-completion/bash_completion"),
    "zsh": (["zsh", "-f"],
            "bindkey -e; fpath+=($XDG_DATA_DIRS/zsh/site-functions); autoload compinit; "
            "compinit -u -D"),
    "fish": (["fish"], "set fish_autosuggestion_enabled 0"),
}


def enter(terminal: int, keys: str, result: Path) -> str:
    """Types a line that runs "save", and waits until the line editor wants the next."""
    os.write(terminal, f"{keys}\r".encode())
    shown = b""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not result.exists() or termios.tcgetattr(terminal)[3] & termios.ICANON:
        if time.monotonic() > deadline:
            sys.exit(f"no answer to {keys!r}; the terminal got {shown!r}")
        if select.select([terminal], [], [], 0.005)[0]:
            shown += os.read(terminal, 65536)
    words = result.read_text()
    result.unlink()
    return words


def main() -> None:
    command, setup = SHELLS[sys.argv[1]]
    home = Path(os.environ["TMPDIR"], sys.argv[1])
    # Where this is absent, fish starts to read every manual page of the machine.
    (home / ".local/share/fish/generated_completions").mkdir(parents=True)
    (home / "save").write_text('#!/bin/sh\nIFS="\t"\nprintf "%s\\n" "$*" >"$HOME/words"\n')
    (home / "save").chmod(0o755)
    shell, terminal = pty.fork()
    if shell == 0:
        os.execvpe(command[0], command, {
            "HOME": str(home), "PATH": f"{home}:{os.environ['PATH']}", "TERM": "xterm",
            "XDG_DATA_DIRS": sys.argv[2], "LC_ALL": "C.UTF-8"})
    try:
        enter(terminal, f"{setup}; save", home / "words")
        for line in sys.stdin.read().splitlines():
            before, after = line.split("\t")
            keys = f"{before}{after}{BACK * len(after)}\t{LINE_START}save {LINE_END}"
            print(enter(terminal, keys, home / "words"), end="")
    finally:
        os.kill(shell, signal.SIGKILL)
        os.waitpid(shell, 0)


main()
