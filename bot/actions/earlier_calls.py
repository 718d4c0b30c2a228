"""Entering in the ledger the calls from a release that counted only refunds as money.

Migration 0008 leaves this to the bot, because the config and the tools say which of them moved money.
"""

import json
from collections.abc import Mapping

from sqlalchemy import select

from bot.actions import call
from bot.actions.interrupts import GraphCall, PlainInterrupt
from bot.actions.tool_call import ToolCall
from bot.approvals import records
from bot.approvals.states import State
from bot.base.json_schema import Schema
from bot.config.schema import Config
from bot.store import audit, flags, names, outbox
from bot.store.database import Tx
from bot.store.tables import requests, texts

FLAG = "calls from before the ledger"

_CALLS = select(requests.c.id, texts.c.text).where(
    requests.c.kind.in_([ToolCall.kind, GraphCall.kind, PlainInterrupt.kind]),
    requests.c.amount.is_(None),
    texts.c.subject == requests.c.id,
    texts.c.kind == "requested",
)


def enter(tx: Tx, config: Config, schemas: Mapping[str, Schema]) -> None:
    if not flags.has(tx, FLAG):
        return
    for request_id, arguments in tx.rows(_CALLS):
        request = records.get(tx, request_id)
        asked = call.read(
            config, request.tool, json.loads(arguments), schemas.get(request.tool, {}), request.terms.pause
        )
        if isinstance(asked, call.Asked) and asked.money:
            paid_at = request.ended_at if isinstance(request, ToolCall) and request.state == State.DONE else None
            records.change_request(tx, request_id, paid_at=paid_at, **asked.money._asdict())
            audit.record(tx, "entered_in_ledger", None, records.get(tx, request_id), tool=request.tool)
            if request.state == State.WAITING and (reached := records.approvals_of(tx, request_id)):
                outbox.draw_card(tx, request_id, reached[-1].stage)
            if request.email is None:
                names.look_up(tx, request.requester)
    flags.forget(tx, FLAG)
