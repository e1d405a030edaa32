"""An adaptive limit in front of a real llama-server, beside fixed ones."""

import contextlib
import json
import statistics
import time
import unittest
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from servers import SERVER_SLOTS, Gateway, fetch, free_port, gateway, llama_config, llama_server

CEILING = 5 * SERVER_SLOTS
CLIENTS = 30
TOKENS_EACH = 100
SECONDS_TO_SETTLE = 4
SECONDS_MEASURED = 8


@dataclass
class Run:
    tokens_a_second: float
    median_ms_at_server: float
    limits: list[int]  # five times a second

    def __str__(self) -> str:
        return (
            f"{self.tokens_a_second:6.0f} tokens/s, {self.median_ms_at_server:4.0f} ms at the "
            f"server, limit {min(self.limits)} to {max(self.limits)}, "
            f"median {statistics.median(self.limits):g}"
        )


def keep_asking(url: str, until: float) -> None:
    body = json.dumps({"prompt": "hello", "max_tokens": TOKENS_EACH, "ignore_eos": True}).encode()
    while time.monotonic() < until:
        with urllib.request.urlopen(f"{url}/v1/completions", body) as reply:
            reply.read()


def saturate(front: Gateway) -> Run:
    def status() -> tuple[float, int, int]:
        now = json.loads(fetch(f"{front.admin_url}/v1/status", front.token))
        return time.monotonic(), now["total"]["output_tokens"], now["limits"][0]["amount"]

    until = time.monotonic() + SECONDS_TO_SETTLE + SECONDS_MEASURED
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(keep_asking, front.url, until) for _ in range(CLIENTS)]
        time.sleep(SECONDS_TO_SETTLE)
        samples = []
        while time.monotonic() < until:
            samples.append(status())
            time.sleep(0.2)
        for client in clients:
            client.result()
    times, tokens, limits = zip(*samples)
    latest = front.decisions("status:200")[: (tokens[-1] - tokens[0]) // TOKENS_EACH]
    return Run(
        (tokens[-1] - tokens[0]) / (times[-1] - times[0]),
        statistics.median(record["charge"]["duration_ms"] for record in latest),
        list(limits),
    )


def limited(port: int, limit: str) -> contextlib.AbstractContextManager[Gateway]:
    policy = f'queue.max_wait = "5m"\nlimits.gpu = {{ {limit} }}\ntenants.all.anonymous = true\n'
    return gateway(policy + llama_config(f"http://127.0.0.1:{port}"))


class Adaptive(unittest.TestCase):
    def test_it_follows_a_server_whose_slots_halve_and_return(self) -> None:
        port = free_port()
        with limited(port, f"concurrency = {CEILING}, adaptive = true") as adaptive:
            for slots in (SERVER_SLOTS, SERVER_SLOTS // 2, SERVER_SLOTS):
                print(f"\n  {slots} slots")
                with llama_server(port, slots):
                    for value in (slots, 2 * slots, CEILING):
                        with limited(port, f"concurrency = {value}") as fixed:
                            print(f"    fixed    {saturate(fixed)}")
                    run = saturate(adaptive)
                print(f"    adaptive {run}")
                # Speeds depend on what else the machine is doing, so they are only shown.
                self.assertGreater(len(set(run.limits)), 1)
                self.assertLess(statistics.median(run.limits), 3 * slots)
