"""Sends awkward requests to nginx, Apache and HAProxy on loopback, and reads their logs back."""
# packages: nginx apache2-bin haproxy

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

LOOPBACK = "127.0.0.1"
BIN = Path(os.environ["BIN"])
ZONE = "Asia/Kathmandu"

REQUESTS = [
    {"method": b"GET", "url": b"/plain?a=1&b=%20+c", "agent": b"t/1", "referer": b"http://a.test/"},
    {"method": b"GET", "url": b'/q"uote\\', "agent": b'Pad 7" v2', "referer": b"dir\\"},
    {"method": b"POST", "url": "/café".encode(), "agent": b"a\tb \xff \\x41", "referer": b"=1+1"},
    {"method": b"GET", "url": b"/{a|b}?<c>", "agent": b'" 200 5 "-" "x', "referer": b"#22 {|} %22"},
    {"method": b"DELETE", "url": b"/" + b"x" * 600, "agent": "😀 $1 ${x}".encode(), "referer": b""},
]

NGINX_OWN = (r"$time_iso8601|$remote_addr:$remote_port $request_method $scheme://$host$request_uri"
             r' $status $body_bytes_sent rt=$request_time "$http_referer" "$http_user_agent"')
NGINX_JSON = ('{"msec":$msec,"remote_addr":"$remote_addr","request":"$request","status":"$status",'
              '"bytes":$body_bytes_sent,"referer":"$http_referer","ua":"$http_user_agent"}')
COMBINED = r'%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\"'
APACHE_OWN = (r'[%{%F %T}t.%{usec_frac}t %{%z}t]\t%a:%{remote}p\t%D\t\"%r\"\t%>s\t%B'
              r'\t%{Referer}i\t%{User-Agent}i')


@dataclass
class Server:
    command: list[str]
    configuration: str
    logs: dict[str, list[str]]  # each with the options that logsplit needs for it
    columns: list[str] = field(default_factory=lambda: "method url agent referer bytes".split())


def nginx(folder: Path, port: int) -> Server:
    own = f"log_format own '{NGINX_OWN}';"
    paths = "".join(f"{kind}_temp_path {folder};"
                    for kind in "client_body proxy fastcgi uwsgi scgi".split())
    logs: dict[str, list[str]] = {"combined": [], "main": [], "own": ["-f", own], "json": [],
                                  "template": []}
    return Server(["nginx", "-e", "stderr", "-c"], f"""
        daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{
            {paths} {own}
            log_format main '$remote_addr - $remote_user [$time_local] "$request" $status '
                '$body_bytes_sent "$http_referer" "$http_user_agent" "$http_x_forwarded_for"';
            log_format json escape=json '{NGINX_JSON}';
            log_format template '{NGINX_JSON}';
            {"".join(f"access_log {folder}/{name} {name};" for name in logs)}
            server {{ listen {LOOPBACK}:{port}; return 200 hello; }}
        }}""", logs)


def apache(folder: Path, port: int) -> Server:
    own = f'LogFormat "{APACHE_OWN}" own'
    return Server(["apache2", "-X", "-f"], f"""
        LoadModule mpm_prefork_module /usr/lib/apache2/modules/mod_mpm_prefork.so
        LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
        ServerRoot {folder}
        DocumentRoot {folder}
        ServerName a.test
        User nobody
        Group nogroup
        PidFile pid
        ErrorLog errors
        Listen {LOOPBACK}:{port}
        {own}
        CustomLog own own
        CustomLog combined "{COMBINED}"
        CustomLog vhost "%v:%p {COMBINED}"
        """, {"combined": [], "vhost": [], "own": ["-f", own]})


def haproxy(folder: Path, port: int) -> Server:
    return Server(["haproxy", "-db", "-f"], f"""
        global
            log stdout len 2048 format rfc3164 local0
        frontend web
            mode http
            log global
            option httplog
            option dontlognull
            option accept-invalid-http-request
            timeout client 10s
            bind {LOOPBACK}:{port}
            capture request header User-Agent len 200
            http-request return status 200 content-type text/plain string hello
""", {"stdout": ["--input-tz", ZONE]}, ["method", "url", "captured_request_headers"])


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def connect(port: int, server: "subprocess.Popen[bytes]") -> socket.socket:
    for _ in range(400):
        if server.poll() is not None:
            break
        try:
            return socket.create_connection((LOOPBACK, port), timeout=20)
        except ConnectionRefusedError:
            time.sleep(0.05)
    sys.exit(f"{server.args!r} does not listen")


def send(connection: socket.socket, request: dict[str, bytes]) -> dict[str, bytes]:
    """Gives what a log should say of the request."""
    with connection, connection.makefile("rb") as reply:
        connection.sendall(
            b"%s %s HTTP/1.0\r\nHost: a.test\r\nUser-Agent: %s\r\nReferer: %s\r\n"
            b"Content-Length: 0\r\n\r\n"
            % (request["method"], request["url"], request["agent"], request["referer"]))
        head, _, body = reply.read().partition(b"\r\n\r\n")
    return {**request, "ip": LOOPBACK.encode(), "status": head.split()[1],
            "bytes": b"%d" % len(body), "captured_request_headers": request["agent"]}


def undo_text_form(text: bytes) -> bytes:
    return re.sub(rb"\\(x..|.)", lambda found: found[0].decode("unicode_escape").encode("latin-1"),
                  text)


def logcol(program: str, *arguments: str, given: bytes) -> bytes:
    return subprocess.run([BIN / program, *arguments], input=given, stdout=subprocess.PIPE,
                          check=True).stdout


def check(log: bytes, options: list[str], columns: list[str], sent: list[dict[str, bytes]]) -> None:
    stream = logcol("logsplit", "--strict", *options, given=log)
    if logcol("logjoin", given=stream) != log:
        sys.exit("the log does not come back")
    rows = logcol("colcat", "-c", ",".join(["time", *columns]), given=stream).splitlines()
    for row, request in zip(rows, sent, strict=True):
        when, *values = map(undo_text_form, row.split(b"\t"))
        age = time.time() - datetime.fromisoformat(when.decode()[:19] + "+00:00").timestamp()
        if values != [request[column] for column in columns] or not -2 < age < 300:
            sys.exit(f"sent {request}\nread {row!r}")


def try_server(server: Server, folder: Path, port: int) -> None:
    (folder / "conf").write_text(server.configuration)
    name, *options = server.command
    program = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or sys.exit(f"no {name}")
    with (folder / "stdout").open("wb") as out:
        process = subprocess.Popen([program, *options, folder / "conf"], stdout=out,
                                   env={"TZ": ZONE}, start_new_session=True)
    try:
        sent = [send(connect(port, process), request) for request in REQUESTS]
        # A line is written after the reply.
        for _ in range(200):
            if all((folder / log).read_bytes().count(b"\n") >= len(sent) for log in server.logs):
                break
            time.sleep(0.05)
    finally:
        process.kill()
        process.wait()
    for log, needed in server.logs.items():
        print(f"{name}: {log}", flush=True)
        check((folder / log).read_bytes(), needed, ["ip", "status", *server.columns], sent)


def main() -> None:
    for describe in (nginx, apache, haproxy):
        with tempfile.TemporaryDirectory() as scratch:
            port = free_port()
            try_server(describe(Path(scratch), port), Path(scratch), port)


if __name__ == "__main__":
    main()
