"""An adaptive limit in front of a real llama-server, beside fixed ones. The gateways take turns at
the server, so that a machine whose speed drifts favours none."""

import contextlib
import json
import statistics
import time
import unittest
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from servers import SERVER_SLOTS, Gateway, fetch, free_port, gateway, llama_config, llama_server

CEILING = 5 * SERVER_SLOTS
CLIENTS = 30
TOKENS_EACH = 100
SECONDS_TO_SETTLE = 10
TURNS = 6


@dataclass
class Contender:
    name: str
    front: Gateway
    seconds_a_turn: float
    seconds: float = 0
    ms_at_server: list[float] = field(default_factory=list)
    limits: list[int] = field(default_factory=list)  # after each turn

    def take_turn(self) -> None:
        start = time.monotonic()
        answered = saturate(self.front, self.seconds_a_turn)
        self.seconds += time.monotonic() - start
        records = self.front.decisions("status:200")[:answered]
        self.ms_at_server += [record["charge"]["duration_ms"] for record in records]
        status = json.loads(fetch(f"{self.front.admin_url}/v1/status", self.front.token))
        self.limits.append(status["limits"][0]["amount"])

    def __str__(self) -> str:
        rate = len(self.ms_at_server) * TOKENS_EACH / self.seconds
        return (
            f"    {self.name:<9}{rate:6.0f} tokens/s, {statistics.mean(self.ms_at_server):4.0f} ms "
            f"at the server, limit {min(self.limits)} to {max(self.limits)}"
        )


def saturate(front: Gateway, seconds: float) -> int:
    """Gives the number of requests answered."""
    until = time.monotonic() + seconds
    body = json.dumps({"prompt": "hello", "max_tokens": TOKENS_EACH, "ignore_eos": True}).encode()

    def keep_asking(_: int) -> int:
        answered = 0
        while time.monotonic() < until:
            with urllib.request.urlopen(f"{front.url}/v1/completions", body) as reply:
                reply.read()
            answered += 1
        return answered

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(keep_asking, range(CLIENTS)))


def limited(port: int, limit: str) -> contextlib.AbstractContextManager[Gateway]:
    policy = f'queue.max_wait = "5m"\nlimits.gpu = {{ {limit} }}\ntenants.all.anonymous = true\n'
    return gateway(policy + llama_config(f"http://127.0.0.1:{port}"))


class Adaptive(unittest.TestCase):
    def test_it_follows_a_server_whose_slots_halve_and_return(self) -> None:
        port = free_port()
        with contextlib.ExitStack() as stack:
            adaptive = stack.enter_context(limited(port, f"concurrency = {CEILING}, adaptive = true"))
            fixed = {
                value: stack.enter_context(limited(port, f"concurrency = {value}"))
                for value in (SERVER_SLOTS // 2, SERVER_SLOTS, CEILING)
            }
            for slots in (SERVER_SLOTS, SERVER_SLOTS // 2, SERVER_SLOTS):
                contenders = [Contender("fixed", front, 1) for front in fixed.values()]
                contenders.append(Contender("adaptive", adaptive, 2))
                with llama_server(port, slots):
                    saturate(adaptive, SECONDS_TO_SETTLE)
                    for contender in contenders * TURNS:
                        contender.take_turn()
                print(f"\n  {slots} slots", *contenders, sep="\n")
                # Speeds depend on what else the machine is doing, so they are only shown.
                self.assertLess(statistics.median(contenders[-1].limits), CEILING / 2)
