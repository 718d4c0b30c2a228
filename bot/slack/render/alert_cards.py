"""The card of a staff alert. One function draws it from the record, in every state."""

from bot.config.schema import Config
from bot.conversations import alerts, conversations, tickets
from bot.conversations.alerts import StaffAlert
from bot.conversations.tickets import Ticket
from bot.slack.render.blocks import Content, button, marked, plain, small
from bot.slack.render.text import customer_of, link, mention, mentions, thread_link
from bot.store.database import Tx

TAKE_OVER, DISMISS, HAND_BACK = "take_over", "dismiss_call", "hand_back"
LABELS = {TAKE_OVER: "Take over", DISMISS: "Let the bot go on", HAND_BACK: "Hand back"}
BUTTONS = {"open": [TAKE_OVER, DISMISS], "taken": [HAND_BACK], "neglected": [TAKE_OVER, HAND_BACK], "closed": []}
OTHER_TICKETS_SHOWN = 10


def draw(tx: Tx, config: Config, alert_id: int, workspace_url: str) -> tuple[StaffAlert, Content]:
    alert = alerts.get(tx, alert_id)
    ticket = tickets.find(tx, alert.ticket) if alert.ticket else None
    who, where = (
        customer_of(alert.customer, conversations.account_name(tx, alert.thread)),
        thread_link(workspace_url, alert.thread),
    )
    title = f"*{who} needs a person* in {where}" if ticket or alert.state == "open" else f"{who} in {where}"
    blocks = [marked(title), *([plain(ticket.summary)] if ticket else [])]
    if alert.trail:
        blocks += [marked("*Handoffs*"), plain("\n".join(alert.trail))]
    blocks.append(marked(status := _status(config, alert, alerts.is_taken_over(tx, alert.thread))))
    if actions := BUTTONS[alert.state]:
        style = {TAKE_OVER: "primary"}
        elements = [button(action, LABELS[action], str(alert.id), style.get(action)) for action in actions]
        blocks.append({"type": "actions", "elements": elements})
    # Resolving closes a staff alert only once its thread has no other ticket, so the card says which those are.
    others = [] if alert.state == "closed" else [t for t in tickets.unresolved_in(tx, alert.thread) if t != ticket]
    blocks += [small(_ticket_line(each)) for each in [ticket, *others[:OTHER_TICKETS_SHOWN]] if each]
    return alert, {"text": f"{title}. {status}"[:3000], "blocks": blocks}


def _ticket_line(ticket: Ticket) -> str:
    owner = f"assigned to {mention(ticket.owner)}" if ticket.owner else None
    ending = "resolved" if ticket.resolved_at else f"`/signoff resolve {ticket.id}` when it is done"
    rating = f"rated {ticket.rating} of 5" if ticket.rating else None
    return " · ".join(filter(None, [link(ticket.link, ticket.id), ticket.priority, owner, ending, rating]))


def _status(config: Config, alert: StaffAlert, is_silent: bool) -> str:
    staff = mention(alert.staff or "")
    match alert.state:
        case "open":
            meanwhile = "They wrote to a person, so the bot is silent" if is_silent else "The bot goes on answering"
            return f"*Waiting for* {mentions(config.first_alerted)}. {meanwhile} meanwhile."
        case "taken":
            how = "Message them directly. What they write to me shows below. " if alert.thread.is_direct else ""
            return f"*Taken over* by {staff}. {how}The bot is silent until someone hands it back."
        case "neglected":
            return f":warning: *Waiting for an answer* from {staff}, or whoever takes it over. The bot is silent."
    return f":white_check_mark: *Back with the bot*, by {staff}."
