"""llama-server and the gateway, each on a free loopback port for the length of a `with`."""

import contextlib
import hashlib
import json
import os
import secrets
import socket
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import tiny_model
from places import PROGRAMS

PATIENCE_SECONDS = 60
SERVER_KEY = "the-servers-own-key"
SERVER_SLOTS = 4

T = TypeVar("T")


def wait_for(what: str, attempt: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (result := attempt()) is None:
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def fetch(url: str, token: str = "") -> bytes:
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})
    with urllib.request.urlopen(request, timeout=PATIENCE_SECONDS) as reply:
        return bytes(reply.read())


@contextlib.contextmanager
def running(command: Sequence[str | Path], ready_url: str, **variables: str) -> Iterator[None]:
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | variables)

        def ready() -> bytes | None:
            if process.poll() is not None:
                log.seek(0)
                raise RuntimeError(f"{command[0]} did not start:\n{log.read()}")
            with contextlib.suppress(OSError):
                return fetch(ready_url)
            return None

        try:
            wait_for(str(command[0]), ready)
            yield
        finally:
            process.terminate()
            process.wait()


@contextlib.contextmanager
def llama_server(port: int = 0, slots: int = SERVER_SLOTS) -> Iterator[str]:
    """Gives its URL. It refuses any key but its own."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder:
        model = f"{folder}/tiny.gguf"
        tiny_model.main(model)
        command = ["llama-server", "-m", model, "--host", "127.0.0.1", "--port", str(port)]
        command += ["-np", str(slots), "-c", "32768", "-t", "1", "--offline"]
        command += ["--api-key", SERVER_KEY]
        with running(command, f"{url}/health"):
            yield url


def llama_config(url: str) -> str:
    return f'[upstreams.llama]\nurl = "{url}"\napi_key_env = "LLAMA_KEY"\n'


def key_of(tenant: str) -> str:
    return f"key-of-{tenant}"


def tenant(name: str, limits: str) -> str:
    digest = hashlib.sha256(key_of(name).encode()).hexdigest()
    return f'[tenants.{name}]\nkeys.sdk = {{ sha256 = "{digest}" }}\n{limits}\n'


@dataclass
class Gateway:
    url: str
    admin_url: str
    token: str

    def decisions(self, terms: str) -> list[dict[str, Any]]:
        """Newest first."""
        query = urllib.parse.urlencode({"filter": terms, "limit": 1000})
        reply = json.loads(fetch(f"{self.admin_url}/v1/decisions?{query}", self.token))
        return list(reply["decisions"])

    def settled(self, request_id: str) -> dict[str, Any]:
        def record() -> dict[str, Any] | None:
            return next((d for d in self.decisions(f"id:{request_id}") if d.get("charge")), None)

        return wait_for(f"the charge of {request_id}", record)


@contextlib.contextmanager
def gateway(config: str) -> Iterator[Gateway]:
    listen, admin = (f"127.0.0.1:{free_port()}" for _ in range(2))
    token = secrets.token_hex(24)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sluice.toml")
        file.write_text(f"version = 1\n{config}")
        command: list[str | Path] = [PROGRAMS / "sluiced", "serve", "--config", file]
        command += ["--listen", listen, "--admin-listen", admin, "--state-dir", f"{folder}/state"]
        variables = {"SLUICE_ADMIN_TOKEN": token, "LLAMA_KEY": SERVER_KEY}
        with running(command, f"http://{admin}/readyz", **variables):
            yield Gateway(f"http://{listen}", f"http://{admin}", token)
