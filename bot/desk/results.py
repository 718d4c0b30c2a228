"""Committing a turn: its requests, its ticket and its one answer, all in one transaction."""

import secrets
from collections.abc import Mapping
from functools import partial

from bot.actions.source import Source
from bot.approvals import receipts
from bot.approvals.request import Request
from bot.approvals.states import State
from bot.base.notifications import Answer, Heading, Notification, Text, answer_in_pieces, links_in, to_customer
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import alerts, complaints, drafts, tickets
from bot.desk import requests
from bot.desk.reply import Reply
from bot.orders import link_requests
from bot.store import audit, outbox, texts
from bot.store.database import Tx
from bot.tools.own_tool import OwnTool
from graphs.desk import claims, history
from graphs.desk.state import written_by_customer
from graphs.desk.turn import Turn

MESSAGES_QUOTED, CHARACTERS_QUOTED = 5, 1000
HANDOFFS_SHOWN = 8
WORTH_DRAFTING = ("ticket_opened", "person_asked", "answer_passed_on", "refused_no_such_order", "cant_match")


def call_a_person(
    tx: Tx, config: Config, thread: Thread, customer: str, why: str, said: str, trail: list[str] | None = None
) -> None:
    if alerts.going_on(tx, thread) is None:
        summary = f"A person is needed, because {why}. The customer wrote: {said[-CHARACTERS_QUOTED:]}"
        alerts.open_ticket(tx, config, thread, customer, summary, "high", trail or ())


def commit(reply: Reply, reported: list[Request], tools: Mapping[str, OwnTool], is_private: bool) -> None:
    """Store what a turn proposed, and post its answer.

    `reported` holds the request whose result this turn puts into words, if there is one.
    """
    turn, proposed = reply.turn, reply.turn.proposed
    _record_routing(reply.tx, reply.source, turn)
    told = requests.commit(reply, tools)
    parts = [*told.parts, *_people(reply)]
    is_answer = turn.is_answer or (proposed.guidance and proposed.guidance.topic == "answer")
    if is_answer and not (proposed.withdrawals or proposed.refunds):
        parts.append(reply.line("answer_passed_on"))
    if proposed.which:
        parts.append(reply.line("refused_which_order", orders=", ".join(proposed.which)))
    # A turn that asks for money or for a tool is answered from the records alone.
    from_templates = turn.asks_for_refund or proposed.calls or proposed.withdrawals or turn.choice or proposed.which
    if turn.asks_which_of_all and not (turn.choice or proposed.guidance):
        parts.append(reply.line("list_follows"))
    if not from_templates:
        parts += reply.guided(proposed.guidance) if proposed.guidance else reply.footnotes()
    if proposed.lists_orders:
        reply.list_orders()
    if reply.source.is_drafted and not from_templates:
        _draft(reply, [*parts, *reply.private])
    else:
        if reply.source.order_book.account or reply.source.is_drafted:
            drafts.overtake(reply.tx, reply.config, reply.source.thread)
        _post(reply, "" if from_templates else proposed.answer, parts, [*reported, *told.requests], is_private)


def _draft(reply: Reply, parts: list[Notification]) -> None:
    """Put the answer's words before the staff. Its buttons, and the lines that point to them, are left out."""
    source, answer, reply.offer = reply.source, reply.turn.proposed.answer, None
    lines = [answer]
    for part in parts:
        match part:
            case Answer(text) | Text(text) | Heading(text):
                lines.append(text)
            case to_customer.Records(_, statements) if not answer:
                lines += statements
            case to_customer.Line(_, key, values) if key in WORTH_DRAFTING:
                lines.append(reply.say(key, **values))
            case to_customer.Sources(_, links):
                lines += (f"{title}: {link}" for title, link in links.items() if link)
    customer = source.order_book.customer.id
    drafts.add(reply.tx, reply.config, source.thread, customer, source.said, "\n\n".join(filter(None, lines)))


def _post(reply: Reply, answer: str, closing: list[Notification], told_of: list[Request], is_private: bool) -> None:
    """Post the model's words, in as many messages as they take. The last has `closing`, and the receipt."""
    tx, turn, thread, customer = reply.tx, reply.turn, reply.source.thread, reply.source.order_book.customer.id
    post = partial(outbox.tell_customer, tx, thread, customer) if is_private else partial(outbox.post, tx, thread)
    pieces = answer_in_pieces(answer, _trusted_links(turn) if "://" in answer else ())
    for piece in pieces[:-1]:
        post(piece)
    if last := [*pieces[-1:], *closing]:
        # After a restore, a message gets another turn if what it has left open would otherwise be lost.
        leaves_open = any(r.state == State.WAITING and r.needs_agent for r in told_of)
        answers = () if leaves_open or turn.proposed.ticket or turn.why_staff else reply.source.asked_in
        post(*last, receipt=receipts.of(tx, thread, customer, told_of, answers))
    if reply.private:
        outbox.whisper(tx, thread, customer, *reply.private)


def _trusted_links(turn: Turn) -> set[str]:
    """Return the links in the articles and the tools' results that an agent was given.

    A tool may repeat its arguments, so a link that the customer or the model wrote first isn't among them.
    """
    found = turn.found
    articles = (f"{one.text} {one.link or ''}" for one in (*(found.articles or ()), *found.earlier_articles))
    theirs = (message["content"] for message in found.history if message["role"] == "user")
    calls = (str(message["answer"]) for message in found.history if "answer" in message)
    of_tools = set(links_in(*history.results_in(found.history, turn.result)))
    return {
        *links_in(*articles),
        *of_tools.difference(links_in(*theirs, *calls, str(turn.result and turn.result.call))),
    }


def _record_routing(tx: Tx, source: Source, turn: Turn) -> None:
    thread, customer = source.thread, source.order_book.customer.id
    if turn.found.complaint:
        complaints.record(tx, source.order_book.customer.party, thread, len(tickets.in_thread(tx, thread)))
    for route, by, reason in turn.found.routed:
        why = {"reason": reason}
        if by not in ("rule", "examples"):  # a model's reason may repeat what the customer wrote
            why = {"words": f"H-{secrets.token_hex(6)}"}
            texts.keep(tx, why["words"], "routed", customer, reason)
        audit.record(tx, "routed", customer, None, None, thread=str(thread), route=route, by=by, **why)


def _people(reply: Reply) -> list[Notification]:
    """Open any ticket, alert the staff or ask the admins for a link, and return what the customer is told of that."""
    tx, config, turn, order_book, thread = (
        reply.tx,
        reply.config,
        reply.turn,
        reply.source.order_book,
        reply.source.thread,
    )
    customer, written, parts = order_book.customer.id, written_by_customer(reply.state), list[Notification]()
    trail = [f"{h['source']} → {h['target']}: {h['reason'][:200]}" for h in reply.state["handoffs"][-HANDOFFS_SHOWN:]]
    if proposal := turn.proposed.ticket:
        priority = "high" if turn.why_staff and proposal.priority != "urgent" else proposal.priority
        ticket = alerts.open_ticket(tx, config, thread, customer, proposal.summary, priority, trail)
        parts.append(reply.line("ticket_opened", ticket=ticket))
        # What was typed in a form isn't repeated for the whole channel to read.
        if not (turn.asks_for_refund or turn.choice or any(claims.claims_in(proposal.summary))):
            parts.append(Text(reply.say("ticket_summary", summary=proposal.summary)))
    elif turn.why_staff:
        call_a_person(tx, config, thread, customer, turn.why_staff, "\n".join(written[-MESSAGES_QUOTED:]), trail)
        parts.append(reply.line("could_not_answer" if turn.proposed.stalled else "person_asked"))
    is_unmatched = not (turn.found.named or turn.proposed.which or turn.choice or turn.proposed.refunds)
    if is_unmatched and link_requests.ask_admins(tx, config, order_book, thread, turn.said, "".join(written[-2:-1])):
        parts.append(reply.line("cant_match"))
    return parts
