"""Starts the proxies and their upstream on loopback, each on its core, and reads what they use."""

import hashlib
import http.client
import json
import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
CORES = sorted(os.sched_getaffinity(0))
PROXY_CORES = CORES[-1:]
LOAD_CORES = CORES[:-1] or CORES
ADMIN_TOKEN = "bench-admin-token-0123456789"

# The numbers of the keys of two more tenants: one that is always refused, and one with one slot.
REFUSED_KEY = 100_000
ONE_SLOT_KEY = 100_001

BARE_HTTP = """limit_req_zone $http_x_user_id zone=users:16m rate=1000000r/s;
    limit_conn_zone $http_authorization zone=tenants:1m;"""
BARE_LOCATION = "limit_req zone=users burst=1000000 nodelay; limit_conn tenants 10000;"
LUA_MODULES = "".join(
    f"load_module /usr/lib/nginx/modules/{name}_module.so;" for name in ("ndk_http", "ngx_http_lua")
)
LUA_HTTP = f"""lua_shared_dict counters 64m; lua_package_path "{HERE}/?.lua;;";
    init_by_lua_block {{ meter = require "meter" }}"""
LUA_LOCATION = """access_by_lua_block { meter.admit() }
    body_filter_by_lua_block { meter.collect() }
    log_by_lua_block { meter.settle() }"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def pinned(cores: list[int], command: list[str]) -> list[str]:
    return ["taskset", "-c", ",".join(map(str, cores)), *command]


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    port: int
    started: float
    admin_port: int = 0

    def cpu_seconds(self) -> float:
        """User and system time of all its threads."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    def admin(self, method: str, path: str, body: object = None) -> Any:
        return json.loads(self.admin_text(method, path, body))

    def admin_text(self, method: str, path: str, body: object = None) -> str:
        headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
        with closing(http.client.HTTPConnection("127.0.0.1", self.admin_port)) as connection:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            reply = connection.getresponse()
            if reply.status != 200:
                raise RuntimeError(f"{method} {path}: {reply.status} {reply.read()!r}")
            return reply.read().decode()


class Stage(ExitStack):
    """A scratch folder and an upstream. All that is started on it stops when it is left."""

    def __init__(self, programs: Path, tls: bool = False) -> None:
        super().__init__()
        self.programs = programs
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="sluice-bench-")))
        port = free_port()
        command = [str(programs / "bench_upstream"), f"127.0.0.1:{port}"]
        self.upstream_table = f'url = "http{"s" * tls}://127.0.0.1:{port}"\n'
        if tls:
            certificate, key = self._certificate()
            command += [certificate, key]
            self.upstream_table += f'ca_file = "{certificate}"\n'
        self.upstream = self._start(LOAD_CORES, command, port)

    def __exit__(self, *details: Any) -> None:  # type: ignore[override]
        """It swallows no exception, which a plain ExitStack's type does not promise."""
        super().__exit__(*details)

    def relay(self) -> Server:
        port = free_port()
        command = [str(self.programs / "bench_relay"), str(port), str(self.upstream.port)]
        return self._start(PROXY_CORES, command, port)

    def bare_nginx(self) -> Server:
        return self._nginx("", BARE_HTTP, BARE_LOCATION)

    def streaming_nginx(self) -> Server:
        return self._nginx("", "", "proxy_buffering off;")

    def lua_nginx(self) -> Server:
        return self._nginx(LUA_MODULES, LUA_HTTP, LUA_LOCATION)

    def sluice(self, tenants: int = 1, threads: int = 1, cores: list[int] | None = None) -> Server:
        port, admin_port = free_port(), free_port()
        config = self.folder / f"{port}.toml"
        config.write_text(
            (HERE / "sluice.toml").read_text()
            + f"[upstreams.main]\n{self.upstream_table}"
            + "".join(_tenant(number) for number in range(tenants))
            + _tenant(REFUSED_KEY, 'limits.daily = { requests = "1/day" }')
            + _tenant(ONE_SLOT_KEY, "limits.in-flight = { concurrency = 1 }")
        )
        command = [
            "env", f"SLUICE_ADMIN_TOKEN={ADMIN_TOKEN}", str(self.programs / "sluiced"), "serve",
            "--config", str(config), "--state-dir", str(self.folder / f"state-{port}"),
            "--listen", f"127.0.0.1:{port}", "--admin-listen", f"127.0.0.1:{admin_port}",
            "--threads", str(threads),
        ]  # fmt: skip
        server = self._start(cores or PROXY_CORES, command, port)
        server.admin_port = admin_port
        return server

    def _nginx(self, modules: str, shared: str, location: str) -> Server:
        port = free_port()
        text = (HERE / "nginx.conf").read_text().split("\n", 1)[1]
        parts = {"MODULES": modules, "HTTP": shared, "LOCATION": location, "PORT": port}
        for name, value in (parts | {"UPSTREAM": self.upstream.port}).items():
            text = text.replace(f"@{name}@", str(value))
        prefix = self.folder / f"nginx-{port}"
        prefix.mkdir()
        (prefix / "nginx.conf").write_text(text)
        command = ["/usr/sbin/nginx", "-e", "stderr", "-p", str(prefix), "-c", "nginx.conf"]
        return self._start(PROXY_CORES, command, port)

    def _certificate(self) -> tuple[str, str]:
        certificate, key = str(self.folder / "certificate.pem"), str(self.folder / "key.pem")
        make = "openssl req -x509 -nodes -newkey ed25519 -subj /CN=bench -addext".split()
        names = "subjectAltName=IP:127.0.0.1"
        subprocess.run(
            [*make, names, "-out", certificate, "-keyout", key], check=True, capture_output=True
        )
        return certificate, key

    def _start(self, cores: list[int], command: list[str], port: int) -> Server:
        log = self.folder / f"{port}.log"
        started = time.monotonic()
        with log.open("wb") as output:
            process = subprocess.Popen(pinned(cores, command), stdout=output, stderr=output)
        self.callback(process.wait)
        self.callback(process.kill)
        while process.poll() is None and time.monotonic() < started + 30:
            try:
                socket.create_connection(("127.0.0.1", port)).close()
                return Server(process, port, started)
            except ConnectionRefusedError:
                time.sleep(0.002)
        raise RuntimeError(f"{' '.join(command)} did not start:\n{log.read_text()}")


def _tenant(number: int, more: str = "") -> str:
    digest = hashlib.sha256(f"key-{number}".encode()).hexdigest()
    return f'[tenants.t{number}]\nplan = "bench"\nkeys.k = {{ sha256 = "{digest}" }}\n{more}\n'
