"""What the staff do with a staff alert or a ticket, and the customer with a rating."""

from bot.base.notifications import to_customer
from bot.base.people import Person
from bot.config.schema import Config
from bot.conversations import alerts, conversations, tickets
from bot.store import outbox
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
    alerts.close(tx, alert, person.id)
    if alert.silences_desk:  # the desk doesn't act on what was written to a person, who may have dealt with it
        say = conversations.wording(tx, config, alert.thread)
        outbox.post(tx, alert.thread, to_customer.line(say, "desk_is_back"))
    return None


def resolve(tx: Tx, config: Config, staff: str, ticket: tickets.Ticket) -> None:
    tickets.resolve(tx, staff, ticket)
    alert = alerts.going_on(tx, ticket.thread)
    if alert and all(tickets.in_thread(tx, ticket.thread).values()):
        if alert.silences_desk:  # which only Hand back ends
            alerts.change(tx, alert, state="taken", due_at=None)
        else:
            alerts.close(tx, alert, staff)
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
