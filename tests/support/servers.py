"""Servers on loopback: the real pypiserver, and a small one that can be told to misbehave."""

import base64
import contextlib
import html
import http.server
import json
import os
import re
import socket
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from fetch_wheels import sha256

JSON_PAGE = "application/vnd.pypi.simple.v1+json"


class Asked(NamedTuple):
    path: str
    range: str | None
    login: str | None


class Link:
    """All connections share its rate, in bytes a second."""

    def __init__(self, rate):
        self.rate, self.free_at, self.lock = rate, 0.0, threading.Lock()

    def wait_to_send(self, count):
        with self.lock:
            # It makes up for a sleep that was a little long, and not for a receiver that was slow.
            self.free_at = max(self.free_at, time.monotonic() - 0.02) + count / self.rate
            due = self.free_at
        time.sleep(max(0, due - time.monotonic()))


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        self.name = unquote(re.sub(r"^http://[^/]+", "", self.path).split("?")[0])
        login = self.headers.get("Authorization")
        login = login and base64.b64decode(login.split()[1]).decode()
        self.server.asked.append(Asked(self.name, self.headers.get("Range"), login))
        if self.server.login not in {None, login}:
            self.answer(401, headers={"WWW-Authenticate": 'Basic realm="index"'})
        elif not self.server.fault(self):
            self.serve()

    def serve(self):
        path = self.server.folder / self.name.removeprefix("/files/")
        if project := re.fullmatch("/simple/([^/]+)/", self.name):
            self.send_page(project[1])
        elif self.name.startswith("/files/") and path.is_file():
            self.send_file(path)
        else:
            self.answer(404)

    def answer(self, status, body=b"", headers=None, length=None):
        self.send_response(status)
        for name, value in ({"Content-Length": length or len(body)} | (headers or {})).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)
        return True

    def send_page(self, project):
        files = [
            {
                "filename": path.name,
                "url": f"../../files/{quote(path.name)}",
                "hashes": {"sha256": sha256(path)},
            }
            | self.server.facts.get(path.name, {})
            for path in sorted(self.server.folder.glob(f"{project.replace('-', '_')}-*"))
        ]
        if not files:
            self.answer(404)
        elif self.server.speaks_json and JSON_PAGE in self.headers.get("Accept", ""):
            page = {"meta": {"api-version": "1.0"}, "name": project, "files": files}
            self.answer(200, json.dumps(page).encode(), {"Content-Type": JSON_PAGE})
        else:
            page = "<!DOCTYPE html><html><body>" + "".join(map(anchor, files))
            self.answer(200, page.encode(), {"Content-Type": "text/html; charset=utf-8"})

    def send_file(self, path, share=1.0):
        """With a share below 1, it promises the whole and sends that much."""
        status, start, end = path.stat(), 0, path.stat().st_size
        headers = {"ETag": f'"{status.st_mtime_ns}"' if self.server.has_etags else None}
        wanted = self.server.has_ranges and re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if wanted and int(wanted[1]) >= end:
            return self.answer(416)
        if wanted:
            start, end = int(wanted[1]), min(end, int(wanted[2] or end) + 1)
            headers["Content-Range"] = f"bytes {start}-{end - 1}/{status.st_size}"
        self.answer(206 if wanted else 200, headers=headers, length=end - start)
        end = start + int((end - start) * share) if self.command == "GET" else start
        with path.open("rb") as file:
            for offset in range(start, end, 1 << 20):
                count = min(1 << 20, end - offset)
                if self.server.link:
                    self.server.link.wait_to_send(count)
                self.server.sent += count
                self.connection.sendfile(file, offset, count)
        return True

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        return self.hang_up()

    def hang_up(self):
        self.close_connection = True
        return True

    def stall(self):
        self.rfile.read(1)
        return self.hang_up()


class Server(http.server.ThreadingHTTPServer):
    """It has a folder under /files/, and an index of it under /simple/."""

    has_ranges = has_etags = speaks_json = True
    login = link = None
    sent = 0
    request_queue_size = 64

    def __init__(self, folder, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.asked, self.facts = folder, [], {}
        self.fault = lambda request: False
        self.address = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.index = f"{self.address}/simple"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def shutdown_request(self, request):
        """An orderly shutdown would come before a reset."""
        self.close_request(request)

    def url(self, path):
        return f"{self.address}/files/{quote(Path(path).name)}"

    def files_asked_for(self):
        return {each.path.removeprefix("/files/") for each in self.asked if each.path.startswith("/files/")}


def anchor(file):
    fragment = "".join(f"#{name}={value}" for name, value in file["hashes"].items())
    facts = "".join(
        f' data-{name}="{html.escape("" if file[name] is True else file[name])}"'
        for name in ["requires-python", "yanked"]
        if name in file
    )
    return f'<a href="{file["url"]}{fragment}"{facts}>{file["filename"]}</a><br>'


def with_login(address, login):
    return address.replace("://", f"://{login}@")


@contextlib.contextmanager
def pypiserver(folder):
    """Yields the address of its index. It would send what it lacks to PyPI, so that is turned off."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["-i", "127.0.0.1", "-p", str(port), "--disable-fallback", "-a", ".", "-P", "."]
    command = [sys.executable, "-m", "pypiserver", "run", *options, folder]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not is_listening(port):
                assert process.poll() is None, "pypiserver did not start"
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/simple"
        finally:
            process.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def without_network_settings():
    """The environment for a real installer, which must find no index but the one that it is given."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PIP_", "UV_")) and not name.lower().endswith("_proxy")
    }
    return kept | {"PIP_CONFIG_FILE": os.devnull, "NETRC": os.devnull}
