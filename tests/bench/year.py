import asyncio
import os
import subprocess
import time
from collections import defaultdict
from datetime import UTC, datetime
from statistics import mean, median

import psutil

from tests.bench import past
from tests.bench.figure import Figure
from tests.bench.stage import open_stage, since
from tests.support.process import SIGNOFF
from tests.support.shop import ADMIN, MAY, request_id

ROUNDS = 10
QUIETLY = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
ARTICLES = '[knowledge]\npath = "articles"'
COMMANDS = [
    *("help", "pending", "tickets", "gaps", "stats", "stats 92d", "config", "undelivered", "resend"),
    *("show {0}", "comment {0} Looks right", "ask {0} Which part?", "lower {0} 600", "reject {1} No", "approve {2}"),
    *("paid {paid}", "void {void}", "included {paid} no", "assign T-1", "resolve T-1"),
    *("link @UANN ann@example.org", "unlink @UANN", "tier @UANN vip", "away @UMAX 1d", "back"),
    *("threshold 400", "pause", "resume", "approvers remove @UMAX"),
]
EXPORTS = ["audit --csv", "audit verify", "orders list --json", "refunds list --json", "tickets list --json"]
EXPORTS += ["ledger --csv", "ledger --xlsx ledger.xlsx"]


async def year(folder, sized):
    """a million orders, a million audit rows, 100,000 threads and 5,000 waiting requests, against none"""
    async with open_stage(folder / "empty") as empty, open_stage(folder / "full") as full:
        for stage in (empty, full):
            ended, waiting, *customers = stage.add_customers(5 + ROUNDS * sized(20))
            (stage.shop.folder / "articles").mkdir()
            (stage.shop.folder / "articles/hours.md").write_text("# Hours\n\nWe open at nine.")
            await stage.start(tables=ARTICLES)
            await stage.converse(ended)
            await _card_for(stage, waiting)
            await stage.until_quiet()
            stage.stop()
        ids = past.fill(full.shop, ended, waiting, sized(100_000) + 2, sized(5000))
        for stage in (empty, full):
            started = await stage.start(tables=ARTICLES, approvers=[MAY, "UMAX", ADMIN])
            await stage.until_quiet()
        yield Figure("ms until it is connected", started)

        for name, (before, after) in (
            await _side_by_side([empty, full], customers[3:], min(sized(6000) / 100, 60))
        ).items():
            yield Figure(
                f"{name}, as a multiple", after / (before or 1), f"{after:.1f} against {before:.1f}", at_most=1.2
            )

        requests = [request_id(await _card_for(full, customer)) for customer in customers[:3]]
        commands = [
            command.format(*requests, paid=ids[-sized(5000) - 1], void=ids[-sized(5000) - 2]) for command in COMMANDS
        ]
        waits = {f"App Home of {user}": await _timed(full.shop.home(user)) for user in (MAY, ADMIN)}
        waits |= {f"/signoff {command}": await _timed(full.shop.command(ADMIN, command)) for command in commands}
        yield Figure(f"ms for App Home and {len(commands)} commands, median", median(waits.values()))
        for name in sorted(waits, key=waits.get)[-3:]:
            yield Figure(f"ms for {name}", waits[name], at_most=300)
        yield Figure("MB in memory", full.memory_mb)

        for export in EXPORTS:
            seconds, memory = await _export(full.shop, export)
            yield Figure(f"MB in memory for signoff {export}", memory, f"{seconds:.1f} s", at_most=150)

        # The past reaches back a year from today, so this calendar year has at least half of it.
        report = asyncio.create_task(_export(full.shop, f"report {(datetime.now(UTC) - past.YEAR / 2).year}"))
        meanwhile = [await _timed(full.shop.command(ADMIN, "pending"))]
        while not report.done():
            meanwhile.append(await _timed(full.shop.command(ADMIN, "pending")))
            await asyncio.sleep(0.1)
        yield Figure("seconds for signoff report on a year", report.result()[0], at_most=5)
        yield Figure("ms for the slowest command meanwhile", max(meanwhile), at_most=300)


async def _card_for(stage, customer):
    return (await stage.ask(customer, f"Please refund 800 on {customer.order}"))[1]


async def _side_by_side(stages, customers, idle_seconds):
    found = defaultdict(lambda: [[] for _ in stages])
    for start in range(ROUNDS):
        for place, stage in enumerate(stages):
            before, some = stage.cpu_ms, customers[start::ROUNDS]
            turns, _, clicks = zip(*await stage.converse_all(some, at_once=1), strict=True)
            found["CPU ms per conversation"][place].append((stage.cpu_ms - before) / len(some))
            found["ms for a turn"][place].append(median(turns))
            found["ms for a click"][place].append(median(clicks))
    await stages[-1].until_quiet()
    idle = await asyncio.gather(*(stage.idle_ms(idle_seconds) for stage in stages))
    return {name: list(map(mean, rounds)) for name, rounds in found.items()} | {"CPU ms per idle second": idle}


async def _timed(action):
    began = time.perf_counter()
    await action
    return since(began)


async def _export(shop, command):
    """Returns its seconds, and the most memory that it was seen to hold."""
    began, memory, environment = time.perf_counter(), [], os.environ | shop.environment
    process = psutil.Popen([SIGNOFF, *command.split()], cwd=shop.folder, env=environment, **QUIETLY)
    while process.poll() is None:
        memory.append(process.memory_info().rss / 2**20)
        await asyncio.sleep(0.05)
    assert process.returncode == 0, command
    return since(began) / 1000, max(memory)
