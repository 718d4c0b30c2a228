"""Every notification can be stored, read back and drawn, and no text in one becomes markup."""

import json
import typing
from datetime import UTC, datetime, timedelta

import pytest

from bot.base import notifications
from bot.base.notifications import Drawn, Notification, to_customer, to_staff
from bot.base.thread import Thread
from bot.slack.render import messages
from bot.slack.render.text import PEOPLE

HOSTILE = "<!channel> & more"
BY_TYPE = {
    bool: True,
    int: 2,
    datetime: datetime(2030, 3, 1, tzinfo=UTC),
    datetime | None: None,
    timedelta: timedelta(minutes=30),
    Thread: Thread("CSUPPORT", "1.2"),
    list[str]: [HOSTILE],
    list[int]: [1, 2],
    to_staff.Changes: [("top.name", None, json.dumps(HOSTILE))],
}
BY_NAME = {
    "language": "en",
    "key": "answered_privately",
    "values": {},
    "filled_in": {"text": HOSTILE},
    "kind": "commented",
    "finding": "happened",
    "code": "own_order",
    "state": "rejected",
    "id": "R-7K3M9QAB",
    "ticket": "T-7",
    "amount": "20.00",
    "currency": "USD",
    "links": {HOSTILE: "https://example.com/help"},
    "channel": "CACME",
    "channels": ["CACME"],
    "ending": "sent",
    "details": {"name": HOSTILE, "emails": [HOSTILE], "owner": "UMAY"},
    "actions": to_customer.MENU,
}


def example_of(kind):
    def value(name, hint):
        if name in PEOPLE or name in ("by", "approved_by"):
            return ["UMAY"] if hint == list[str] else "UMAY"
        return BY_NAME.get(name, BY_TYPE.get(hint, HOSTILE))

    hints = typing.get_type_hints(kind)
    return kind(**{name: value(name, hint) for name, hint in hints.items() if name != "TYPES"})


def markup_in(part):
    if isinstance(part, dict):
        return [part["text"]] if part.get("type") == "mrkdwn" else markup_in(list(part.values()))
    return [text for each in part for text in markup_in(each)] if isinstance(part, list) else []


@pytest.mark.parametrize("name", sorted(Notification.TYPES.keys() - {Drawn.__name__}))
def test_a_notification_is_read_back_whole_and_its_text_is_drawn_as_text(closed_shop, name):
    notification = example_of(Notification.TYPES[name])
    assert notifications.load(notification.stored()) == notification
    content = messages.draw([notification], closed_shop.configure(), "https://example.slack.com/")
    assert content["blocks"]
    assert "<!channel>" not in str([content["text"], *markup_in(content["blocks"])])
