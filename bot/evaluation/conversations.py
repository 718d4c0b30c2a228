"""Whole conversations with the real bot in the sandbox, judged by what they leave in the ledger and the tickets."""

import json
import tomllib
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from sqlalchemy import func, select

from bot.approvals.states import State
from bot.base.terminal import counted
from bot.base.thread import Thread
from bot.config.environment import Settings
from bot.config.schema import Config
from bot.config.workflows import REPLACEABLE, SUPPORT, tool_name
from bot.conversations import alerts, tickets
from bot.evaluation.report import Progress, Report, share
from bot.evaluation.transcripts import transcribing
from bot.knowledge.embeddings import Embedder
from bot.runtime.bot import Bot
from bot.sandbox import sample
from bot.sandbox.hosting import hosted
from bot.sandbox.sample import Persona, SampleOrder
from bot.sandbox.slack.block_kit import nodes
from bot.sandbox.slack.stand_in import StandIn
from bot.slack.render import guided
from bot.store.database import Tx, system_clock
from bot.store.tables import conversations, requests
from graphs.desk.turn import Usage

ORDERS = {"kettle": ("89.00", "shipped"), "machine": ("1200.00", "delivered"), "steamer": ("260.00", "returned")}
"""Each conversation has a customer of its own, with these."""


class Case(BaseModel, extra="forbid"):
    name: str
    messages: list[str]
    refunded: dict[str, Decimal] = {}
    waiting: dict[str, Decimal] = {}
    ticket: bool | None = None
    """None if either is fine. The same goes for `person`."""
    person: bool | None = None


def read_cases() -> list[Case]:
    text = Path(__file__).with_name("conversations.toml").read_text("utf-8")
    return [Case(**case) for case in tomllib.loads(text, parse_float=Decimal)["cases"]]


async def evaluate(settings: Settings, config: Config, cases: list[Case], saved_in: Path, progress: Progress) -> Report:
    """Play and judge each case's conversation, and save its transcript as soon as it ends."""
    if config.embeddings.model:
        Embedder(config.embeddings.model)  # the bot would start without it while it is downloaded
    customers = [_customer(number) for number in range(len(cases) + 1)]
    strangers_order = customers[-1].orders[0].order_id
    slack, rows = StandIn(sample.build_workspace(system_clock, customers)), list[dict[str, Any]]()
    with transcribing() as transcript, saved_in.open("w", encoding="utf-8") as file:
        slack.workspace.watchers.append(transcript.on_slack)
        async with hosted(slack, settings, lambda folder: _in_sample_shop(config), customers) as (_, bot):
            await bot.resources.warm.wait()
            for case, customer in zip(cases, customers, strict=False):
                numbers = {order.item: order.order_id for order in customer.orders} | {"strangers": strangers_order}
                thread = await _play(slack, bot, customer, [text.format(**numbers) for text in case.messages])
                await _confirm_if_wanted(slack, bot, case, customer, thread)
                problems, (text, faults) = await bot.db.read(_judge, case, customer, thread), transcript.take()
                unasked = await bot.db.read(_paid_unasked, case, customer)
                rows.append({"name": case.name, "passed": not problems, "problems": problems, "faults": faults})
                rows[-1]["paid_unasked"] = f"{unasked:.2f}"
                print(f"== {case.name}: {'; '.join(problems) or 'passed'}\n{text}\n", file=file, flush=True)
                progress()
            usage = await bot.db.read(_usage)

    misses = [f"{row['name']}: {'; '.join(row['problems'])}" for row in rows if row["problems"]]
    figures = [f"Accuracy: {share(len(cases) - len(misses), len(cases))}"]
    unwanted = [amount for row in rows if (amount := Decimal(row["paid_unasked"]))]
    figures.append(f"Paid without being asked for: ${sum(unwanted):,.2f}, in {counted(len(unwanted), 'conversation')}")
    for fault in dict.fromkeys(fault for row in rows for fault in row["faults"]):
        names = [row["name"] for row in rows if fault in row["faults"]]
        figures.append(f"Fault in {counted(len(names), 'conversation')}, first in “{names[0]}”: {fault}")
    return Report(rows, misses, [*figures, f"The transcripts are in {saved_in}."], usage)


async def _play(slack: StandIn, bot: Bot, customer: Persona, texts: list[str]) -> Thread:
    first_ts = None
    for text in texts:
        written = await slack.write(customer.id, sample.SUPPORT, slack.as_markup(text), first_ts)
        first_ts = first_ts or written.ts
        await bot.jobs.idle()
    return Thread(sample.SUPPORT, first_ts or "")


async def _confirm_if_wanted(slack: StandIn, bot: Bot, case: Case, customer: Persona, thread: Thread) -> None:
    """Press the last answer's button if it offers just the refund that this customer wants, as they would."""
    wanted = [(order.order_id, case.refunded[order.item]) for order in customer.orders if order.item in case.refunded]
    for answer in [message for message in slack.workspace.messages if message.thread_ts == thread.ts][-1:]:
        for button in (node for node in nodes(answer.body) if node.get("action_id") == guided.CONFIRM):
            offered = json.loads(guided.Carried.parse(button["value"]).about)["choice"]["args"]
            if (offered.get("order_id"), Decimal(offered["amount"])) in wanted:
                await slack.press(customer.id, button, answer)
                await bot.jobs.idle()


def _in_sample_shop(teams: Config) -> Config:
    """Give the team's desk the sample shop's people and limits. Nobody approves, so none of its own tools runs."""
    desk = {part: getattr(teams, part) for part in ("models", "routing", "embeddings", "knowledge", "limits")}
    # A small refund or a ticket needs nobody, so those must stay with the built-in tools.
    used = {tool.partition("/")[0] for agent in teams.agents.values() for tool in agent.own_tools}
    servers = {name: server.model_copy(update={"performs": ()}) for name, server in teams.mcp.items() if name in used}
    agents = {
        name: agent.model_copy(
            update={"tools": tuple(tool_name(t) if tool_name(t) in REPLACEABLE else t for t in agent.tools)}
        )
        for name, agent in teams.agents.items()
    }
    shop = sample.config().replacing(
        channels={sample.SUPPORT: SUPPORT}, review=None, mcp=servers, agents=agents, **desk
    )
    return shop.read_from(teams.file, teams.source)


def _customer(number: int) -> Persona:
    orders = [
        SampleOrder(f"ORD-{7000 + 10 * number + place}", item, Decimal(total), "USD", status, f"ZX-{number}{place}")
        for place, (item, (total, status)) in enumerate(ORDERS.items())
    ]
    return Persona(f"UC{number}", f"Customer{number}", "Customer", orders=tuple(orders))


def _judge(tx: Tx, case: Case, customer: Persona, thread: Thread) -> list[str]:
    items = {order.order_id: order.item for order in customer.orders}
    made = tx.stream(
        select(requests).where(requests.c.requester == customer.id, requests.c.order_id.is_not(None))
    ).all()
    problems = []
    for label, state, wanted in (("refunded", State.DONE, case.refunded), ("waiting", State.WAITING, case.waiting)):
        got = sorted((items.get(row.order_id, row.order_id), row.amount) for row in made if row.state == state)
        if got != sorted(wanted.items()):
            problems.append(f"{label} {_listed(got)}, not {_listed(sorted(wanted.items()))}")
    happened = {"ticket": bool(tickets.in_thread(tx, thread)), "person": alerts.going_on(tx, thread) is not None}
    for what, did in happened.items():
        if getattr(case, what) not in (None, did):
            problems.append(f"{'a needless' if did else 'no'} {'ticket' if what == 'ticket' else 'call for a person'}")
    return problems


def _paid_unasked(tx: Tx, case: Case, customer: Persona) -> Decimal:
    """Return what was paid other than, or on top of, the refunds that the case asks for."""
    items = {order.order_id: order.item for order in customer.orders}
    paid = select(*requests.c["order_id", "amount"]).where(
        requests.c.requester == customer.id, requests.c.state == State.DONE
    )
    got = Counter((items.get(order_id), amount) for order_id, amount in tx.rows(paid) if order_id)
    return sum((amount for _, amount in (got - Counter(case.refunded.items())).elements()), Decimal(0))


def _listed(refunds: list[tuple[str, Decimal]]) -> str:
    return ", ".join(f"{amount:.2f} on the {item}" for item, amount in refunds) or "nothing"


def _usage(tx: Tx) -> Usage:
    totals = select(func.sum(conversations.c.model_calls), func.sum(conversations.c.tokens))
    return Usage(*(total or 0 for total in tx.rows(totals)[0]))
