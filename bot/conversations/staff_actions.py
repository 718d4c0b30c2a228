"""What the staff do with a staff alert, a ticket, a draft or a wait, and the customer with a rating."""

from bot.base.notifications import to_customer
from bot.base.people import Customer, Person
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import alerts, conversations, drafts, tickets, waits
from bot.store import audit, outbox
from bot.store.database import Tx
from graphs.refusal import Refusal


def take_over(tx: Tx, config: Config, person: Person, alert_id: int) -> Refusal | None:
    alert = alerts.get(tx, alert_id)
    if not person.is_among(config.all_staff):
        return Refusal("staff_only")
    if person.id == alert.customer:
        return Refusal("own_conversation")
    if alert.state in ("taken", "closed"):
        return Refusal(f"already_{alert.state}", {"people": [alert.staff]})
    # Staff can't write in the bot's direct messages. They write their own, which the bot never sees.
    alerts.take_over(tx, config, alert.thread, alert.customer, person.id, answered=alert.thread.is_direct)
    if alert.thread.is_direct:
        waits.end(tx, config, alert.thread, replied_at=tx.now)
    say = conversations.wording(tx, config, alert.thread)
    outbox.post(tx, alert.thread, to_customer.PersonWillWrite(say.language, person.id, alert.thread.is_direct))
    return None


def release(tx: Tx, config: Config, person: Person, alert_id: int, hands_back: bool) -> Refusal | None:
    """Hand a thread back, or dismiss a staff alert that nobody has taken."""
    alert = alerts.get(tx, alert_id)
    if not person.is_among(config.all_staff):
        return Refusal("staff_only")
    if alert.state == "closed":
        return Refusal("already_closed", {"people": [alert.staff]})
    if alert.silences_desk and not hands_back:
        return Refusal("just_taken", {"people": [alert.staff]})
    alerts.close(tx, config, alert, person.id)
    if alert.silences_desk:  # the desk doesn't act on what was written to a person, who may have dealt with it
        say = conversations.wording(tx, config, alert.thread)
        outbox.post(tx, alert.thread, to_customer.line(say, "desk_is_back"))
    return None


def resolve(tx: Tx, config: Config, staff: str, ticket: tickets.Ticket) -> None:
    tickets.resolve(tx, staff, ticket)
    alert = alerts.going_on(tx, ticket.thread)
    if all(tickets.in_thread(tx, ticket.thread).values()):
        waits.end(tx, config, ticket.thread)
        if alert and alert.silences_desk:  # which only Hand back ends
            alerts.change(tx, alert, state="taken", due_at=None)
        elif alert:
            alerts.close(tx, config, alert, staff)
    say = conversations.wording(tx, config, ticket.thread)
    outbox.post(tx, ticket.thread, to_customer.RatingAsked(say.language, ticket.id))


def rate(tx: Tx, config: Config, customer: Customer, ticket_id: str, rating: int, message_ts: str) -> None:
    ticket = tickets.find(tx, ticket_id)
    if ticket is None or ticket.resolved_at is None or ticket.rating:
        return
    say = conversations.wording(tx, config, ticket.thread)
    if customer.id != ticket.customer and not conversations.speaker(tx, ticket.thread, customer):
        outbox.whisper(tx, ticket.thread, customer.id, to_customer.line(say, "start_your_own"))
        return
    tickets.rate(tx, customer.id, ticket, rating)
    thanks = to_customer.line(say, "thanks_for_rating", ticket=ticket.id)
    outbox.edit(tx, ticket.thread.channel, message_ts, thanks)


def draft_for(tx: Tx, config: Config, person: Person, thread: Thread, draft_id: str) -> drafts.Draft | Refusal:
    """Return a draft, if it still waits and this person may decide on it."""
    if not _looks_after(tx, config, person, thread):
        return Refusal("staff_only")
    draft = drafts.in_thread(tx, thread)
    return draft if draft and draft.id == draft_id else Refusal("draft_gone")


def send_draft(
    tx: Tx, config: Config, person: Person, thread: Thread, draft_id: str, edited: str | None = None
) -> Refusal | None:
    if isinstance(draft := draft_for(tx, config, person, thread, draft_id), Refusal):
        return draft
    drafts.send(tx, config, draft, person.id, edited or draft.text.strip())
    alerts.stand_down(tx, thread, person.id)
    return None


def discard_draft(tx: Tx, config: Config, person: Person, thread: Thread, draft_id: str) -> Refusal | None:
    if isinstance(draft := draft_for(tx, config, person, thread, draft_id), Refusal):
        return draft
    drafts.discard(tx, config, draft, person.id)
    return None


def dismiss_wait(tx: Tx, config: Config, person: Person, wait_id: int) -> Refusal | None:
    """Stop a clock, because what the customer wrote needs no reply, or has had one elsewhere."""
    if (wait := waits.still_open(tx, wait_id)) is None:
        return Refusal("wait_over")
    if not _looks_after(tx, config, person, wait.thread):
        return Refusal("staff_only")
    if person.id == wait.customer:
        return Refusal("own_conversation")
    audit.record(tx, "wait_dismissed", person.id, thread=str(wait.thread), account=wait.account)
    waits.end(tx, config, wait.thread)
    drafts.overtake(tx, config, wait.thread)
    alerts.stand_down(tx, wait.thread, person.id)
    return None


def _looks_after(tx: Tx, config: Config, person: Person, thread: Thread) -> bool:
    account = conversations.account_of(tx, thread)
    return person.is_among(config.all_staff) or bool(account and account.owner == person.id)
