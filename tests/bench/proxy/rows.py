"""The proxy benchmark's rows. The first line of each one's docstring is its heading."""

import itertools
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .load import Streams, Work, Wrk, await_success, connect, cpu_per_request
from .report import Figure, Measure, Measures, interleaved
from .servers import ADMIN_TOKEN, CORES, ONE_SLOT_KEY, REFUSED_KEY, Server, Stage


@dataclass
class Plan:
    programs: Path
    rounds: int
    seconds: int  # of each run
    many_users: int

    def cpu(self, stage: Stage, server: Server, work: Work = Work()) -> Measure:
        return partial(cpu_per_request, stage, server, work, self.seconds)


def request(plan: Plan) -> list[Figure]:
    """CPU for a 200-token chat request under five limits, on 64 connections"""
    with Stage(plan.programs) as stage:
        servers = {
            "raw relay": stage.relay(),
            "bare nginx": stage.bare_nginx(),
            "nginx + Lua": stage.lua_nginx(),
            "Sluice": stage.sluice(),
        }
        measures = {name: plan.cpu(stage, server) for name, server in servers.items()}
        relay, bare, lua, sluice = interleaved(plan.rounds, "µs", measures)
    to_bare = Figure("Sluice ÷ bare nginx", "×", [sluice.median / bare.median]).at_most(1.5)
    return [relay, bare, lua, sluice.at_most(lua.median / 2, "half of nginx + Lua"), to_bare]


def scale(plan: Plan) -> list[Figure]:
    """CPU for the same request, with much else on the gateway's books"""
    with Stage(plan.programs) as stage:
        crowded, crowd = stage.sluice(), Work(users=plan.many_users)
        # One run, so that it goes through the users in order and leaves none out.
        rate = Wrk(stage, crowded, crowd, 1).result().rate
        Wrk(stage, crowded, crowd, round(1.2 * crowd.users / rate) + 1).result()
        measures: Measures = {
            "nothing else": plan.cpu(stage, stage.sluice()),
            "1,000 tenants": plan.cpu(stage, stage.sluice(tenants=1000), Work(tenants=1000)),
            f"{crowd.users:,} users": plan.cpu(stage, crowded, crowd),
            "10,000 idle connections": partial(_cpu_while_holding, plan, Work()),
            "10,000 queued": partial(
                _cpu_while_holding, plan, Work(play="stall", first_key=ONE_SLOT_KEY)
            ),
        }
        base, *others = interleaved(plan.rounds, "µs", measures)
    return [base, *(figure.at_most(1.25 * base.median, "within 25%") for figure in others)]


def _cpu_while_holding(plan: Plan, held: Work) -> float:
    with Stage(plan.programs) as stage:
        server = stage.sluice()
        for number in range(10_001):
            connection = stage.enter_context(connect(server, held, number))
            if not held.play:
                await_success(connection)
        await_success(stage.enter_context(connect(server, Work(), 0)))
        cpu = plan.cpu(stage, server)()
        if held.play and server.admin("GET", "/v1/status")["activity"]["queued"] != 10_000:
            raise RuntimeError("the requests did not stay in the queue")
        return cpu


def latency(plan: Plan) -> list[Figure]:
    """Round trip on one connection"""
    with Stage(plan.programs) as stage:
        servers = (stage.lua_nginx(), stage.sluice())
        rounds = [
            [Wrk(stage, server, Work(), plan.seconds, 1).result() for server in servers]
            for _ in range(plan.rounds)
        ]
    figures = []
    for name, field in (("median", "p50"), ("99th percentile", "p99")):
        lua = Figure(f"nginx + Lua, {name}", "µs", [getattr(runs[0], field) for runs in rounds])
        sluice = Figure(f"Sluice, {name}", "µs", [getattr(runs[1], field) for runs in rounds])
        figures += [lua, sluice.at_most(lua.median, "nginx + Lua")]
    return figures


def streams(plan: Plan) -> list[Figure]:
    """3,000 open streams of ten events a second; nginx relays them unbuffered and unmetered"""
    rounds = [
        [_stream_costs(plan, Stage.streaming_nginx), _stream_costs(plan, Stage.sluice)]
        for _ in range(plan.rounds)
    ]

    def figure(name: str, unit: str, server: int, cost: int) -> Figure:
        return Figure(name, unit, [costs[server][cost] for costs in rounds])

    cpu = figure("nginx, CPU an event", "µs", 0, 0)
    memory = figure("nginx, memory a stream", "kB", 0, 1)
    return [
        cpu,
        figure("Sluice, CPU an event", "µs", 1, 0).at_most(1.1 * cpu.median, "1.1 × nginx"),
        memory,
        figure("Sluice, memory a stream", "kB", 1, 1).at_most(memory.median / 2, "half of nginx"),
        figure("Sluice, all its memory with 1,200 open", "MB", 1, 2).at_most(100),
    ]


def _stream_costs(plan: Plan, start: Callable[[Stage], Server]) -> tuple[float, float, float]:
    with Stage(plan.programs) as stage:
        server = start(stage)
        held = Streams(stage, server)
        held.grow_to(1200)
        at_1200 = server.resident_bytes()
        held.grow_to(3000)
        held.read(0.3)
        before = server.cpu_seconds()
        events = held.read(plan.seconds)
        cpu = (server.cpu_seconds() - before) * 1e6 / events
        return cpu, (server.resident_bytes() - at_1200) / 1800 / 1e3, at_1200 / 1e6


def large(plan: Plan) -> list[Figure]:
    """Large prompts"""
    with Stage(plan.programs) as stage:
        server = stage.sluice()
        cpu = partial(cpu_per_request, stage, server, Work(tokens=50_000), plan.seconds, 4)
        (prompt,) = interleaved(plan.rounds, "µs", {"CPU for 50,000 tokens, with its I/O": cpu})
        gaps: Measures = {
            "longest gap in a stream paced at 10 ms": partial(_longest_gap, stage, server, False),
            "the same amid 10 MB prompts": partial(_longest_gap, stage, server, True),
        }
        calm, busy = interleaved(plan.rounds, "ms", gaps)
    return [prompt.at_most(1500), calm, busy.at_most(2 * calm.median, "twice the calm one")]


def _longest_gap(stage: Stage, server: Server, amid_prompts: bool) -> float:
    prompts = Wrk(stage, server, Work(tokens=2_000_000), 2, 2) if amid_prompts else None
    time.sleep(1 if prompts else 0)
    with connect(server, Work(play="paced"), 0) as stream:
        await_success(stream)
        times = [time.monotonic()]
        while (events := stream.recv(65536)) and b"[DONE]" not in events:
            times.append(time.monotonic())
    if prompts:
        prompts.result()
    return 1e3 * max(later - earlier for earlier, later in zip(times, times[1:]))


def refusal(plan: Plan) -> list[Figure]:
    """Refusals"""
    refused = Work(first_key=REFUSED_KEY)
    with Stage(plan.programs) as stage:
        server = stage.sluice()

        def rate_amid(flood: Work) -> float:
            flooding = Wrk(stage, server, flood, plan.seconds)
            rate = Wrk(stage, server, Work(), plan.seconds, 8).result().rate
            flooding.result(admitted=flood != refused)
            return rate

        costs: Measures = {
            "CPU for an admitted request": plan.cpu(stage, server),
            "CPU for a refusal": partial(
                cpu_per_request, stage, server, refused, plan.seconds, admitted=False
            ),
        }
        admitted, cost = interleaved(plan.rounds, "µs", costs)
        rates: Measures = {
            "8 clients' rate beside 64 that are admitted": partial(rate_amid, Work()),
            "8 clients' rate beside 64 that are refused": partial(rate_amid, refused),
        }
        beside, flooded = interleaved(plan.rounds, "/s", rates)
    return [
        admitted,
        cost.at_most(admitted.median, "an admitted one"),
        beside,
        flooded.at_least(beside.median / 2, "half of that"),
    ]


def start(plan: Plan) -> list[Figure]:
    """Start-up"""

    def first_answer() -> float:
        with Stage(plan.programs) as stage:
            Work().request(0)  # reads the prose before the clock starts
            server = stage.sluice()
            await_success(stage.enter_context(connect(server, Work(), 0)))
            return (time.monotonic() - server.started) * 1e3

    (figure,) = interleaved(plan.rounds, "ms", {"from launch to the first answer": first_answer})
    return [figure.at_most(200)]


def threads(plan: Plan) -> list[Figure]:
    """Requests a second by --threads, on all cores; judged only where there are four cores"""
    with Stage(plan.programs) as stage:

        def rate(server: Server) -> float:
            loads = [Wrk(stage, server, Work(tokens=2000), plan.seconds, 32) for _ in range(2)]
            return sum(load.result().rate for load in loads)

        measures: Measures = {
            f"--threads {count}, 2,000-token prompts": partial(
                rate, stage.sluice(threads=count, cores=CORES)
            )
            for count in (1, 2)
        }
        one, two = interleaved(plan.rounds, "/s", measures)
    return [one, two.at_least(one.median, "one thread") if len(CORES) >= 4 else two]


def endpoints(plan: Plan) -> list[Figure]:
    """CPU a request, by endpoint and prompt tokens; a stream has 50 events, sent at once"""
    names = ("chat/completions", "completions", "embeddings", "responses", "messages")
    figures = []
    with Stage(plan.programs) as stage, Stage(plan.programs, tls=True) as secure:
        plain, encrypting = stage.sluice(), secure.sluice()
        cases = [(name, stage, plain, name, "") for name in names]
        cases += [(f"{n}, streamed", stage, plain, n, "events") for n in names if n != "embeddings"]
        cases += [("chat/completions, TLS upstream", secure, encrypting, names[0], "")]
        for label, where, server, endpoint, play in cases:
            if server is encrypting:
                Wrk(where, server, Work(), 1).result(admitted=None)  # the handshakes
            measures: Measures = {
                f"{label}, {tokens:,}": partial(
                    cpu_per_request, where, server, Work(endpoint, tokens, play), 1
                )
                for tokens in (200, 2000)
            }
            small, big = interleaved(min(plan.rounds, 3), "µs", measures)
            figures += [small, big.at_most(10 * small.median, "ten times the small one")]
    return figures


def admin(plan: Plan) -> list[Figure]:
    """Admin calls and commands, with 1,000 and 10,000 tenants that have all had traffic"""
    sizes = (1000, 10_000)
    with Stage(plan.programs) as stage:
        errands = [_errands(plan, stage, tenants) for tenants in sizes]
        figures = []
        for name in errands[0]:
            measures: Measures = {
                f"{name}, {tenants:,}": partial(_milliseconds, own[name])
                for tenants, own in zip(sizes, errands)
            }
            small, big = interleaved(min(plan.rounds, 3), "ms", measures)
            figures += [small, big.at_most(20 * small.median, "ten times, and noise")]
    return figures


def _errands(plan: Plan, stage: Stage, tenants: int) -> dict[str, Callable[[], object]]:
    server = stage.sluice(tenants=tenants)
    Wrk(stage, server, Work(users=20_000, tenants=tenants), 2).result()
    numbers = itertools.count(2)
    config = str(stage.folder / f"{server.port}.toml")

    def command(*words: str) -> None:
        environment = os.environ | {"SLUICE_ADMIN_TOKEN": ADMIN_TOKEN}
        at = [] if words[0] == "check" else ["--admin", f"http://127.0.0.1:{server.admin_port}"]
        line = [str(plan.programs / "sluiced"), *words, *at]
        if (done := subprocess.run(line, env=environment, capture_output=True)).returncode != 0:
            raise RuntimeError(f"{' '.join(words)}: {done.stderr!r}")

    def patch() -> object:
        return {"tenants": {"t1": {"weight": next(numbers)}}}

    reads = ("status", "tenants/t1", "series", "decisions", "policy", "revisions", "usage")
    commands = ("status", "usage --csv", "policy get", "policy history", "policy undo")
    return {
        **{f"GET /v1/{path}": partial(server.admin_text, "GET", f"/v1/{path}") for path in reads},
        "GET /metrics": partial(server.admin_text, "GET", "/metrics"),
        "POST /v1/preview": lambda: server.admin_text("POST", "/v1/preview", patch()),
        "PATCH /v1/policy": lambda: server.admin_text("PATCH", "/v1/policy", patch()),
        **{f"sluiced {words}": partial(command, *words.split()) for words in commands},
        "sluiced key new": lambda: command("key", "new", "t1", f"k{next(numbers)}"),
        "sluiced policy apply": partial(command, "policy", "apply", config),
        "sluiced check": partial(command, "check", config),
    }


def _milliseconds(errand: Callable[[], object]) -> float:
    began = time.monotonic()
    errand()
    return 1e3 * (time.monotonic() - began)


ROWS: dict[str, Callable[[Plan], list[Figure]]] = {
    row.__name__: row
    for row in (request, scale, latency, streams, large, refusal, start, threads, endpoints, admin)
}
