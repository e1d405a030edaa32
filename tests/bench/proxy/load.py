"""Requests with varied prompts, and the ways to send them: through wrk, or held open from here."""

import functools
import json
import os
import random
import select
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from .servers import HERE, LOAD_CORES, Server, Stage, pinned

CHARACTERS_PER_TOKEN = 5  # of this prose in o200k_base, rounded up


@functools.cache
def _sentences() -> list[str]:
    """English that every Debian system has."""
    files = sorted(Path("/usr/share/common-licenses").iterdir())
    return " ".join(" ".join(file.read_text() for file in files).split()).split(". ")


def _prose(tokens: int, rng: random.Random) -> str:
    size = tokens * CHARACTERS_PER_TOKEN
    parts: list[str] = []
    length = 0
    while length < size:
        parts.append(rng.choice(_sentences()))
        length += len(parts[-1]) + 2
    return ". ".join(parts)[:size]


@dataclass(frozen=True)
class Work:
    """A kind of request, and who sends it."""

    endpoint: str = "chat/completions"
    tokens: int = 200
    play: str = ""  # how bench_upstream is to answer
    tallied: bool = False
    users: int = 5000
    tenants: int = 1
    first_key: int = 0

    def template(self, rng: random.Random) -> bytes:
        prompt = _prose(self.tokens, rng)
        fields: dict[str, dict[str, object]] = {
            "completions": {"max_tokens": 100, "prompt": prompt},
            "embeddings": {"input": prompt},
            "responses": {"max_output_tokens": 100, "input": prompt},
        }
        chat = {"max_tokens": 100, "messages": [{"role": "user", "content": prompt}]}
        stream = {"stream": True} if self.play else {}
        body = json.dumps({"model": "gpt-4o", **stream, **fields.get(self.endpoint, chat)}).encode()
        head = [
            f"POST /v1/{self.endpoint} HTTP/1.1",
            "Host: localhost",
            "Authorization: Bearer key-@KEY@",
            "X-User-Id: user-@USER@",
            "Content-Type: application/json",
            f"Content-Length: {len(body)}",
            *([f"X-Play: {self.play}"] if self.play else []),
            *(["X-Tally: yes"] if self.tallied else []),
        ]
        return "\r\n".join(head).encode() + b"\r\n\r\n" + body

    def request(self, number: int) -> bytes:
        text = self.template(random.Random(number)).replace(b"@USER@", b"%d" % number)
        return text.replace(b"@KEY@", b"%d" % self.first_key)

    def file(self, stage: Stage) -> Path:
        path = stage.folder / f"{hash(self):x}.requests"
        if not path.exists():
            rng = random.Random(1)
            count = max(1, min(4001, 2_000_000 // self.tokens))
            path.write_bytes(b"\0".join(self.template(rng) for _ in range(count)))
        return path


@dataclass
class Run:
    """What wrk saw. Round trips are in microseconds."""

    requests: int
    refused: int
    broken: int
    seconds: float
    p50: int
    p99: int

    @property
    def rate(self) -> float:
        return self.requests / self.seconds


class Wrk:
    """Starts at once. With `pause_ms`, it rests that long between a connection's requests, on
    average, and waits three more seconds at the end, so that none is cut off."""

    def __init__(
        self, stage: Stage, server: Server, work: Work, seconds: int, connections: int = 64,
        pause_ms: int = 0,
    ) -> None:  # fmt: skip
        pacing = {"LOAD_PAUSE_MS": str(pause_ms), "LOAD_SECONDS": str(seconds)} if pause_ms else {}
        command = [
            "wrk", "-t1", f"-c{connections}", f"-d{seconds + (3 if pause_ms else 0)}s",
            "--timeout", "30s", "-s", str(HERE / "load.lua"), f"http://127.0.0.1:{server.port}",
            "--", str(work.file(stage)), str(work.users), str(work.tenants), str(work.first_key),
        ]  # fmt: skip
        self.process = subprocess.Popen(
            pinned(LOAD_CORES, command), stdout=subprocess.PIPE, env=os.environ | pacing
        )
        stage.callback(self.process.kill)

    def result(self, admitted: bool | None = True) -> Run:
        """Fails unless every request was admitted, or refused, as expected."""
        run = Run(**json.loads(self.process.communicate()[0].splitlines()[-1]))
        unexpected = run.refused if admitted else run.requests - run.refused - 1
        if admitted is not None and (run.requests == 0 or run.broken or unexpected > 0):
            raise RuntimeError(f"the load was not answered as expected: {run}")
        return run


def cpu_per_request(
    stage: Stage, server: Server, work: Work, seconds: int, connections: int = 64,
    admitted: bool = True,
) -> float:  # fmt: skip
    """In microseconds."""
    work.file(stage)
    before = server.cpu_seconds()
    run = Wrk(stage, server, work, seconds, connections).result(admitted)
    return (server.cpu_seconds() - before) * 1e6 / run.requests


def connect(server: Server, work: Work, number: int) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    connection.sendall(work.request(number))
    return connection


def await_success(connection: socket.socket) -> None:
    if not (reply := connection.recv(65536)).startswith(b"HTTP/1.1 200"):
        raise RuntimeError(f"a request failed: {reply!r}")


class Streams:
    """Streams that stay open until the stage is left."""

    def __init__(self, stage: Stage, server: Server) -> None:
        self.stage, self.server = stage, server
        self.poller = stage.enter_context(select.epoll())
        self.count = 0

    def grow_to(self, count: int) -> None:
        while self.count < count:
            numbers = range(self.count, min(count, self.count + 100))
            for connection in [connect(self.server, Work(play="slow"), n) for n in numbers]:
                await_success(self.stage.enter_context(connection))
                self.poller.register(connection, select.EPOLLIN)
            self.count = numbers.stop
            self.read(0.01)

    def read(self, seconds: float) -> int:
        """The events that came."""
        events, end = 0, time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            for descriptor, _ in self.poller.poll(left):
                if not (data := os.read(descriptor, 65536)):
                    raise RuntimeError("a stream was cut")
                events += data.count(b"data: ")
        return events
