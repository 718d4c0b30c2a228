"""Approving a request whose graph asks for an answer.

The first approver gives it, and it never changes. Any others approve that answer, which their card shows.
"""

import json
from typing import Any

from bot.approvals import decisions, details
from bot.approvals.request import Request
from bot.approvals.team import Team
from bot.store import audit, outbox, texts
from bot.store.database import Tx
from graphs.refusal import Refusal


def approve_with(tx: Tx, team: Team, user: str, request_id: str, stage: int, answer: Any) -> Request | Refusal:
    ballot = decisions.ballot_for(tx, team, user, request_id, stage, to_approve=True)
    if isinstance(ballot, Refusal):
        return ballot
    request, before = ballot.request, texts.about(tx, request_id)
    if not decisions.lacks_answer(request, before):
        audit.record(tx, "decision_refused", user, request, cause="already_answered")
        return Refusal("already_answered", {"id": request.id})
    texts.keep(tx, request.id, "answer", request.requester, json.dumps(answer, ensure_ascii=False))
    audit.record(tx, "answer_given", user, request, words=request.id)
    posted = details.too_long_for_card(request, before)
    for message in details.too_long_for_card(request, texts.about(tx, request.id)):
        if message not in posted:
            outbox.reply_to_card(tx, request.id, stage, *message)
    return decisions.vote_for(tx, ballot)
