"""`aigo serve` under 50 concurrent clients, a few of which hang up while their code runs."""

import asyncio
import re
import statistics
import sys
import time
from contextlib import AsyncExitStack, suppress

import psutil

from tests.benchmarks.figure import Figure
from tests.support.harness import until
from tests.support.rest import aigo_serve, client_of, execute

CLIENTS, ROUNDS, HANG_UPS = 50, 10, 5
TOKEN = "made-up-token"


async def work(client, number):
    """Gives, for each call, whether it came back with this client's own answer."""
    right = []

    async def expect(field, wanted, tool, **arguments):
        output = (await execute(client, tool, **arguments)).json().get("output") or {}
        right.append(field in output and wanted in str(output[field]))

    for turn in range(ROUNDS):
        await expect("result", str(1000 * number + turn), "calculator", expression=f"1000 * {number} + {turn}")
        await expect("path", f"{number}.txt", "write_file", path=f"{number}.txt", content=f"{number}/{turn}")
        await expect("content", f"{number}/{turn}", "read_file", path=f"{number}.txt")
    await expect("stdout", f"client {number}", "run_python", code=f"print('client {number}')")
    if number < HANG_UPS:
        with suppress(TimeoutError):
            await asyncio.wait_for(execute(client, "run_python", code="import time; time.sleep(100)"), 3)
    return right


async def all_at_once(url):
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(client_of(url, TOKEN)) for _ in range(CLIENTS)]
        return [right for each in await asyncio.gather(*map(work, clients, range(CLIENTS))) for right in each]


async def latency(url):
    """Of one call, and of a request that the guard turns away, which is the cost of HTTP alone."""
    times = {TOKEN: [], "wrong": []}
    async with client_of(url, TOKEN) as right, client_of(url, "wrong") as wrong:
        for _ in range(200):
            for token, client in ((TOKEN, right), ("wrong", wrong)):
                started = time.perf_counter()
                await execute(client, "calculator", expression="6 * 7")
                times[token].append(time.perf_counter() - started)
    return [statistics.median(each) * 1000 for each in times.values()]


def database_files(process):
    """Each worker thread keeps its own connection to each database, so the pool's size bounds these."""
    return sum(bool(re.search(r"\.(db|sqlite3?)(-wal|-shm)?$", file.path)) for file in process.open_files())


def descriptors(process):
    return (process.num_handles() if sys.platform == "win32" else process.num_fds()) - database_files(process)


async def figures():
    with aigo_serve(AIGO_API_TOKEN=TOKEN) as (process, url):
        server = psutil.Process(process.pid)
        async with client_of(url, TOKEN) as client:
            await work(client, CLIENTS)
        call_ms, refusal_ms = await latency(url)
        await asyncio.sleep(1)
        before, children = descriptors(server), len(server.children(recursive=True))
        started = time.perf_counter()
        answers = await all_at_once(url)
        took = time.perf_counter() - started
        # As before the first count: a finished script leaves one idle interpreter ready for the next.
        async with client_of(url, TOKEN) as client:
            await work(client, CLIENTS)
        await asyncio.sleep(1)
        with suppress(TimeoutError):
            await until(lambda: descriptors(server) <= before and len(server.children(recursive=True)) <= children, 10)
        after, left = descriptors(server), len(server.children(recursive=True)) - children
        pooled = database_files(server)
    return [
        Figure(
            f"REST, {CLIENTS} clients: errors", answers.count(False), 0, "", f"{len(answers):,} calls, {took:.1f} s"
        ),
        Figure(f"REST, {CLIENTS} clients: leaked processes", left, 0, "", f"{HANG_UPS} clients hung up on their code"),
        Figure(
            f"REST, {CLIENTS} clients: leaked descriptors",
            after - before,
            0,
            "",
            f"{before} before, {after} after, beside {pooled} of pooled database connections",
        ),
        Figure(
            "REST: a calculator call against a refused request",
            call_ms / refusal_ms,
            10,
            detail=f"{call_ms:.1f} ms against {refusal_ms:.1f} ms",
        ),
    ]


def measure():
    return asyncio.run(figures())
