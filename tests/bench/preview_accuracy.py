#!/usr/bin/env python3
"""How well a preview predicts, over real sockets: preview_accuracy.py SLUICED [AZURE_CODE_CSV]

Each case sends the same arrivals to two gateways on loopback, one on a policy and one on its draft,
and compares what their clients saw with the first gateway's preview of that draft.
"""

import asyncio
import csv
import json
import os
import random
import re
import sys
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

SECONDS = 50.0
TOKEN = "an-admin-token-for-this-run"


@dataclass(frozen=True)
class Arrival:
    at: float
    input: int
    output: int


@dataclass(frozen=True)
class Case:
    name: str
    arrivals: list[Arrival]
    token_time: str
    field: str
    value: str | int
    draft: str | int

    def config(self, value: str | int) -> str:
        return f"""version = 1
            upstreams.main.url = "mock"
            mock = {{ token_time = "{self.token_time}", output = 2000, prefill_chunk = 4096 }}
            queue.max_wait = "2s"
            tenants.app.anonymous = true
            tenants.app.trust_user_id = true
            tenants.app.limits.tested.{self.field} = {json.dumps(value)}
        """


def overload() -> Case:
    draw = random.Random(1)
    arrivals = [
        Arrival(draw.uniform(0, SECONDS), draw.randint(20, 400), draw.randint(20, 120))
        for _ in range(int(50 * SECONDS))
    ]
    return Case("overloaded queue", arrivals, "10ms", "concurrency", 20, 28)


def azure(file: Path) -> Case:
    """The trace's first 500 seconds, ten times as fast."""
    with file.open(newline="") as text:
        rows = list(csv.reader(text))[1:]
    times = [datetime.fromisoformat(row[0][:26]).timestamp() for row in rows]
    arrivals = [
        Arrival((time - times[0]) / 10, int(row[1]), min(int(row[2]), 500))
        for time, row in zip(times, rows)
        if time - times[0] < 10 * SECONDS
    ]
    return Case("Azure code trace", arrivals, "1ms", "tokens", "300k/5s", "400k/5s")


async def post(port: int, path: str, body: object, header: str) -> tuple[int, bytes]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    text = json.dumps(body)
    writer.write(
        f"POST {path} HTTP/1.0\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        f"{header}\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode()
    )
    reply = await reader.read()
    writer.close()
    return int(reply.split(maxsplit=2)[1]), reply.partition(b"\r\n\r\n")[2]


async def send(port: int, user: int, arrival: Arrival) -> bool:
    """Whether it was refused."""
    await asyncio.sleep(arrival.at)
    body = {"model": "m", "prompt": " a" * arrival.input, "max_tokens": arrival.output}
    status, reply = await post(port, "/v1/completions", body, f"X-User-Id: {user}")
    if status not in (200, 429):
        raise RuntimeError(reply.decode())
    return status == 429


async def read_ports(output: asyncio.StreamReader) -> tuple[int, int]:
    ports: dict[str, int] = {}
    async for line in output:
        if found := re.search(r"(listening|admin).*127\.0\.0\.1:(\d+)", line.decode()):
            ports[found[1]] = int(found[2])
        if len(ports) == 2:
            return ports["listening"], ports["admin"]
    raise RuntimeError("the gateway did not start")


async def run(sluiced: str, case: Case, value: str | int) -> tuple[float, float, float]:
    """The share really refused under `value`, and the preview's shares under that and the draft."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "sluice.toml")
        config.write_text(case.config(value))
        gateway = await asyncio.create_subprocess_exec(
            *(sluiced, "serve", "--config", config, "--state-dir", Path(folder, "state")),
            *("--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"),
            env=os.environ | {"SLUICE_ADMIN_TOKEN": TOKEN},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        try:
            assert gateway.stdout
            port, admin = await read_ports(gateway.stdout)
            sends = (send(port, user, arrival) for user, arrival in enumerate(case.arrivals))
            refused = await asyncio.gather(*sends)
            draft = {"tenants": {"app": {"limits": {"tested": {case.field: case.draft}}}}}
            _, reply = await post(admin, "/v1/preview", draft, f"Authorization: Bearer {TOKEN}")
        finally:
            gateway.kill()
            await gateway.wait()
    total = json.loads(reply)["total"]
    shares = [total[side]["refused"] / total[side]["requests"] for side in ("current", "draft")]
    return sum(refused) / len(refused), shares[0], shares[1]


async def main(sluiced: str, *traces: str) -> int:
    print("case                requests    real  replayed   real under draft  predicted")
    missed = False
    for case in [overload(), *(azure(Path(trace)) for trace in traces)]:
        (real, replayed, predicted), (seen, _, _) = await asyncio.gather(
            run(sluiced, case, case.value), run(sluiced, case, case.draft)
        )
        shares = f"{real:>7.1%} {replayed:>9.1%} {seen:>18.1%} {predicted:>10.1%}"
        print(f"{case.name:<19} {len(case.arrivals):>8} {shares}")
        missed |= abs(real - replayed) > 0.01 or abs(seen - predicted) > 0.02
    return int(missed)


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*sys.argv[1:])) if len(sys.argv) > 1 else __doc__)
