"""Drawing the notifications for customers. The words are the catalogue's."""

import json
from decimal import Decimal

from bot.base import money
from bot.base.catalogue.wording import Wording
from bot.base.notifications import Notification, to_customer
from bot.slack.render.blocks import Block, button, marked, small
from bot.slack.render.guided import CONFIRM, OPTION_CHARACTERS, Offer
from bot.slack.render.text import escape, link, mention, moment
from graphs.desk.turn import Choice

RATE = "rate_"
REASON_CHARACTERS = 250
"""A button's value can have 2,000, and JSON takes up to six for one."""


def draw(part: Notification, say: Wording) -> list[Block]:
    match part:
        case to_customer.Line(_, key, values):
            return [_line(say, key, **values)]
        case to_customer.Records(_, lines):
            return [marked("\n".join([f"*{say('records_heading')}*", *(f"> {escape(line)}" for line in lines)]))]
        case to_customer.Expectation(_, answer_by, back_at):
            closed = [say("team_is_back", when=moment(back_at, ", "))] if back_at else []
            return [marked(" ".join([*closed, say("expect_answer", when=moment(answer_by, ", "))]))]
        case to_customer.Sources(_, links):
            return [small(say("sources", titles=" · ".join(link(url, title[:150]) for title, url in links.items())))]
        case to_customer.Buttons(_, thread, about, actions):
            return [_actions(*(button(action, say(action), str(Offer(thread, about))) for action in actions))]
        case to_customer.RefundOffer():
            return _refund_offer(say, part)
        case to_customer.PersonWillWrite(_, person):
            return [marked(say("person_will_write", person=mention(person)))]
        case to_customer.RatingAsked(_, ticket):
            stars = (button(f"{RATE}{rating}", f"{rating} ★", ticket) for rating in range(1, 6))
            return [_line(say, "ticket_resolved", ticket=ticket), _actions(*stars)]
    raise TypeError(f"{type(part).__name__} has no drawing")


def _line(say: Wording, key: str, /, **values: str) -> Block:
    """Draw a line from the catalogue. A team's wording may use Slack's markup, but the values in it stay text."""
    return marked(say(key, **{name: escape(value) for name, value in values.items()}))


def _actions(*buttons: Block) -> Block:
    return {"type": "actions", "elements": list(buttons)}


def _refund_offer(say: Wording, offer: to_customer.RefundOffer) -> list[Block]:
    amount = money.show(Decimal(offer.amount), offer.currency)
    what = {"request_id": offer.replaces} if offer.replaces else {"order_id": offer.order_id}
    choice = Choice(
        tool="change_refund" if offer.replaces else "apply_refund",
        args=what | {"amount": offer.amount, "reason": offer.reason[:REASON_CHARACTERS]},
    )
    about = json.dumps({"choice": choice, "once": f"{offer.asked_in} {offer.order_id}"}, ensure_ascii=False)
    confirm = button(CONFIRM, say("confirm_button", amount=amount)[:OPTION_CHARACTERS], str(Offer(offer.thread, about)))
    person = button(to_customer.PERSON, say(to_customer.PERSON), str(Offer(offer.thread, offer.order_id)))
    return [_line(say, "confirm_refund", amount=amount, order=offer.order_id), _actions(confirm, person)]
