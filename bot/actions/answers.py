"""Approving a request whose graph asks for an answer.

The first approver gives it, and it never changes. Any others approve that answer, which their card shows.
"""

import json
from typing import Any

from bot.approvals import decisions, texts
from bot.approvals.request import Request
from bot.approvals.team import Team
from bot.store import audit, outbox, words
from bot.store.database import Tx
from graphs.refusal import Refusal


def approve_with(tx: Tx, team: Team, user: str, request_id: str, stage: int, answer: Any) -> Request | Refusal:
    ballot = decisions.ballot_for(tx, team, user, request_id, stage, to_approve=True)
    if isinstance(ballot, Refusal):
        return ballot
    request, before = ballot.request, words.about(tx, request_id)
    if not decisions.lacks_answer(request, before):
        audit.record(tx, "decision_refused", user, request, cause="already_answered")
        return Refusal("already_answered", {"id": request.id})
    words.keep(tx, request.id, "answer", request.requester, json.dumps(answer, ensure_ascii=False))
    audit.record(tx, "answer_given", user, request, words=request.id)
    posted = texts.too_long_for_card(request, before)
    for message in texts.too_long_for_card(request, words.about(tx, request.id)):
        if message not in posted:
            outbox.reply_to_card(tx, request.id, stage, *message)
    return decisions.vote_for(tx, ballot)
