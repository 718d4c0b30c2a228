"""What the staff do with a call or a ticket, and the customer with a rating."""

from bot.base.notifications import to_customer
from bot.base.people import Person
from bot.config.schema import Config
from bot.conversations import calls, conversations, tickets, transcript
from bot.store import outbox
from bot.store.database import Tx
from graphs.refusal import Refusal


def take_over(tx: Tx, config: Config, person: Person, call_id: int) -> Refusal | None:
    call = calls.get(tx, call_id)
    if not person.is_among(config.all_staff):
        return Refusal("staff_only")
    if person.id == call.customer:
        return Refusal("own_conversation")
    if call.state in ("taken", "closed"):
        return Refusal(f"already_{call.state}", {"people": [call.staff]})
    # Staff can't write in the bot's direct messages. They write their own, which the bot never sees.
    calls.take_over(tx, config, call.thread, call.customer, person.id, answered=call.thread.is_direct)
    if call.thread.is_direct:
        say = conversations.wording(tx, config, call.thread)
        outbox.post(tx, call.thread, to_customer.PersonWillWrite(say.language, person.id))
    return None


def release(tx: Tx, config: Config, person: Person, call_id: int, hands_back: bool) -> Refusal | None:
    """Hand a thread back, or dismiss a call that nobody has taken."""
    call = calls.get(tx, call_id)
    if not person.is_among(config.all_staff):
        return Refusal("staff_only")
    if call.state == "closed":
        return Refusal("already_closed", {"people": [call.staff]})
    if call.silences_desk and not hands_back:
        return Refusal("just_taken", {"people": [call.staff]})
    calls.close(tx, call, person.id)
    # The desk doesn't act on what was written to a person, who may have dealt with it in another way.
    if hands_back and [line.writer for line in transcript.in_thread(tx, call.thread)[-1:]] == [call.customer]:
        say = conversations.wording(tx, config, call.thread)
        outbox.post(tx, call.thread, to_customer.line(say, "desk_is_back"))
    return None


def resolve(tx: Tx, config: Config, staff: str, ticket: tickets.Ticket) -> None:
    tickets.resolve(tx, staff, ticket)
    call = calls.going_on(tx, ticket.thread)
    if call and all(tickets.in_thread(tx, ticket.thread).values()):
        if call.silences_desk:  # which only Hand back ends
            calls.change(tx, call, state="taken", due_at=None)
        else:
            calls.close(tx, call, staff)
    say = conversations.wording(tx, config, ticket.thread)
    outbox.post(tx, ticket.thread, to_customer.RatingAsked(say.language, ticket.id))


def rate(tx: Tx, config: Config, user: str, ticket_id: str, rating: int, message_ts: str) -> None:
    ticket = tickets.find(tx, ticket_id)
    if ticket is None or ticket.resolved_at is None or ticket.rating:
        return
    say = conversations.wording(tx, config, ticket.thread)
    if user != ticket.customer:
        outbox.whisper(tx, ticket.thread, user, to_customer.line(say, "start_your_own"))
        return
    tickets.rate(tx, ticket, rating)
    thanks = to_customer.line(say, "thanks_for_rating", ticket=ticket.id)
    outbox.edit(tx, ticket.thread.channel, message_ts, thanks)
