"""An adaptive limit in front of a real llama-server, beside fixed ones."""

import json
import statistics
import threading
import time
import unittest
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from servers import SERVER_SLOTS, Gateway, fetch, gateway, llama_config, llama_server

CEILING = 5 * SERVER_SLOTS
CLIENTS = 30
REQUESTS_EACH = 20
TOKENS_EACH = 24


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


def keep_asking(url: str) -> None:
    body = json.dumps({"prompt": "hello", "max_tokens": TOKENS_EACH, "ignore_eos": True}).encode()
    for _ in range(REQUESTS_EACH):
        with urllib.request.urlopen(f"{url}/v1/completions", body) as reply:
            reply.read()


def watch_limit(front: Gateway, done: threading.Event) -> list[int]:
    values: list[int] = []
    while not done.wait(0.2) or not values:
        (limit,) = json.loads(fetch(f"{front.admin_url}/v1/status", front.token))["limits"]
        values.append(limit["amount"])
    return values


def saturate(server_url: str, limit: str) -> Run:
    policy = f'[queue]\nmax_wait = "5m"\n[limits]\ngpu = {{ {limit} }}\n'
    config = llama_config(server_url) + policy + "[tenants.all]\nanonymous = true\n"
    with gateway(config) as front, ThreadPoolExecutor(CLIENTS + 1) as pool:
        done = threading.Event()
        limits = pool.submit(watch_limit, front, done)
        start = time.monotonic()
        try:
            list(pool.map(keep_asking, [front.url] * CLIENTS))
        finally:
            done.set()
        seconds = time.monotonic() - start
        charges = [record["charge"] for record in front.decisions("status:200")]
        return Run(
            sum(charge["output"] for charge in charges) / seconds,
            statistics.median(charge["duration_ms"] for charge in charges),
            limits.result(),
        )


class Adaptive(unittest.TestCase):
    def test_it_stays_well_under_a_ceiling_five_times_the_servers_slots(self) -> None:
        with llama_server() as url:
            right = saturate(url, f"concurrency = {SERVER_SLOTS}")
            too_high = saturate(url, f"concurrency = {CEILING}")
            adaptive = saturate(url, f"concurrency = {CEILING}, adaptive = true")
        print(f"\n  right    {right}\n  too high {too_high}\n  adaptive {adaptive}")
        # Speeds depend on what else the machine is doing, so they are only shown.
        self.assertGreater(len(set(adaptive.limits)), 1)
        self.assertLess(statistics.median(adaptive.limits), CEILING * 3 / 4)
