"""Drawing the notifications for customers. The words are the catalogue's."""

import json
from decimal import Decimal
from typing import Any

from bot.base import money
from bot.base.catalogue.wording import Wording
from bot.base.notifications import Notification, to_customer
from bot.slack.render.blocks import Block, button, marked, plain_text, sections, small
from bot.slack.render.guided import CONFIRM, FEEDBACK, OPTION_CHARACTERS, Carried
from bot.slack.render.text import escape, link, mention, moment

RATE = "rate_"
WITH_A_FORM = (to_customer.REFUND, to_customer.CHANGE, to_customer.COMPLAINT)


def draw(part: Notification, say: Wording) -> list[Block]:
    match part:
        case to_customer.Line(_, key, values):
            return [_line(say, key, **values)]
        case to_customer.Records(_, lines):
            return sections([f"*{say('records_heading')}*", *(f"> {escape(line)}" for line in lines)])
        case to_customer.Expectation(_, answer_by, back_at):
            closed = [say("team_is_back", when=moment(back_at, ", "))] if back_at else []
            return [marked(" ".join([*closed, say("expect_answer", when=moment(answer_by, ", "))]))]
        case to_customer.Sources(_, links):
            return [small(say("sources", titles=" · ".join(link(url, title[:150]) for title, url in links.items())))]
        case to_customer.Buttons(_, thread, about, actions, filled_in):
            carried = {name: Carried(thread, about, filled_in if name in WITH_A_FORM else {}) for name in actions}
            return [_actions(*(button(name, say(name), str(value)) for name, value in carried.items()))]
        case to_customer.Feedback():
            return [_feedback(say, part)]
        case to_customer.RefundOffer():
            return _refund_offer(say, part)
        case to_customer.PersonWillWrite(_, person, directly):
            return [marked(say("person_will_write" if directly else "person_took_over", person=mention(person)))]
        case to_customer.RatingAsked(_, ticket):
            stars = (button(f"{RATE}{rating}", f"{rating} ★", ticket) for rating in range(1, 6))
            return [_line(say, "ticket_resolved", ticket=ticket), _actions(*stars)]
    raise TypeError(f"{type(part).__name__} has no drawing")


def _line(say: Wording, key: str, /, **values: str) -> Block:
    """Draw a line from the catalogue. A team's wording may use Slack's markup, but the values in it stay text."""
    return marked(say(key, **{name: escape(value) for name, value in values.items()}))


def _actions(*buttons: Block) -> Block:
    return {"type": "actions", "elements": list(buttons)}


def _feedback(say: Wording, asked: to_customer.Feedback) -> Block:
    def thumb(label: str, has_helped: bool) -> dict[str, Any]:
        about = json.dumps([asked.question, has_helped], ensure_ascii=False)
        return {"text": plain_text(say(label)), "value": str(Carried(asked.thread, about))}

    thumbs = {"positive_button": thumb("button_helped", True), "negative_button": thumb("button_did_not_help", False)}
    return {"type": "context_actions", "elements": [{"type": "feedback_buttons", "action_id": FEEDBACK, **thumbs}]}


def _refund_offer(say: Wording, offer: to_customer.RefundOffer) -> list[Block]:
    amount = money.show(Decimal(offer.amount), offer.currency)
    about = json.dumps(offer.confirmation, ensure_ascii=False)
    confirm = button(
        CONFIRM, say("confirm_button", amount=amount)[:OPTION_CHARACTERS], str(Carried(offer.thread, about))
    )
    person = button(to_customer.PERSON, say(to_customer.PERSON), str(Carried(offer.thread, offer.order_id)))
    return [_line(say, "confirm_refund", amount=amount, order=offer.order_id), _actions(confirm, person)]
