"""Notifications for Slack, stored with the change that they announce and kept until Slack has them.

Deliveries in one lane (a thread, a card or a channel) go out in order. Lanes don't wait for each other.
"""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import bindparam, delete, func, insert, or_, select, update

from bot.base import notifications
from bot.base.notifications import Notification
from bot.base.thread import Thread
from bot.store.database import Send, Tx
from bot.store.tables import outbox

Kind = Literal[
    "post",
    "edit",
    "whisper",
    "order_talk",
    "outcome",
    "card",
    "nudge",
    "card_reply",
    "alert_card",
    "alert_reply",
    "named",
    "named_reply",
    "file",
    "payout_card",
    "for_approvers",
    "for_admins",
    "digest",
    "home",
    "publication",
]


@dataclass(frozen=True)
class Delivery:
    id: int
    lane: str
    delivery_id: str
    kind: Kind
    payload: dict[str, Any]
    created_at: datetime
    held_until: datetime | None
    held_for: str | None
    tried: bool

    @property
    def parts(self) -> list[Notification]:
        return list(map(notifications.load, self.payload.get("parts", ())))


_ADD = insert(outbox)
_IS_HELD = outbox.c.held_until.is_not(None)
_DUE = or_(outbox.c.held_until.is_(None), outbox.c.held_until <= bindparam("now"))
_IN_LANE = select(outbox).where(outbox.c.lane == bindparam("lane")).order_by(outbox.c.id)
_LANES = select(outbox.c.lane).where(_DUE).distinct()
_REMOVE = delete(outbox).where(outbox.c.id == bindparam("id"))
_HOLD = update(outbox).where(outbox.c.id == bindparam("row"))
_SAME = (outbox.c.lane == bindparam("in_lane")) & (outbox.c.delivery_id == bindparam("with_id"))
_TRIED, _MARK_TRIED = select(outbox.c.tried).where(_SAME), update(outbox).where(_SAME).values(tried=True)


def post(tx: Tx, to: Thread | str, *parts: Notification, receipt: str | None = None) -> None:
    """Write in a thread, in a channel, or directly to a user."""
    _add(tx, str(to), "post", _message(parts, receipt) | _address(to))


def post_to_approvers(tx: Tx, *parts: Notification, receipt: str | None = None) -> None:
    """Write in the approvers' channel, from a command that has the database but not the config."""
    _add(tx, "approvers", "for_approvers", _message(parts, receipt))


def post_digest(tx: Tx, channel: str, since: datetime, rows: int, log_hash: bytes) -> None:
    """Post the figures from `since` until now, with the audit log's length and hash."""
    period = {"since": since.isoformat(), "until": tx.now.isoformat()}
    _add(tx, channel, "digest", {"channel": channel, "rows": rows, "log_hash": log_hash.hex(), **period})


def tell_admins(tx: Tx, *parts: Notification) -> None:
    """Write to each admin directly. Who they are is looked up when it is sent."""
    _add(tx, "admins", "for_admins", _message(parts))


def edit(tx: Tx, channel: str, ts: str, *parts: Notification) -> None:
    _add(tx, f"{channel}:{ts}", "edit", {"channel": channel, "ts": ts, **_message(parts)})


def whisper(tx: Tx, where: Thread | str, user: str, *parts: Notification) -> None:
    """Show something to one person alone. Slack doesn't keep it, so a direct message gets a plain post."""
    if _address(where)["channel"].startswith("D"):
        post(tx, where, *parts)
    else:
        # In a thread it keeps its place among the replies. In a channel it must not hold up what everyone is to read.
        lane = str(where) if isinstance(where, Thread) else f"{where} for {user}"
        _add(tx, lane, "whisper", _message(parts) | _address(where) | {"user": user})


def tell_customer(
    tx: Tx, thread: Thread, user: str, *parts: Notification, is_outcome: bool = False, receipt: str | None = None
) -> None:
    """Write about something of a customer's own: in the thread, or privately if other organisations read it."""
    payload = _message(parts, receipt) | _address(thread) | {"user": user}
    _add(tx, str(thread), "outcome" if is_outcome else "order_talk", payload)


def draw_card(tx: Tx, request_id: str, stage: int) -> None:
    """Post a stage's card or bring it up to date. It is drawn when it is sent, so it is never stale."""
    card = _card_lane(request_id, stage)
    # Every drawing shares one id: whichever of them gets to post the card, it is posted once.
    _add(tx, card, "card", {"request_id": request_id, "stage": stage}, delivery_id=card)


def replace_card(tx: Tx, request_id: str, stage: int, channel: str, ts: str, *parts: Notification) -> None:
    """Put something else in a card's place, until it is next drawn."""
    _add(tx, _card_lane(request_id, stage), "edit", {"channel": channel, "ts": ts, **_message(parts)})


def reply_to_card(tx: Tx, request_id: str, stage: int, *parts: Notification, is_nudge: bool = False) -> None:
    """Write in the thread under a stage's card. A nudge is dropped if the stage has ended by then."""
    payload = {"request_id": request_id, "stage": stage, **_message(parts)}
    _add(tx, _card_lane(request_id, stage), "nudge" if is_nudge else "card_reply", payload)


def draw_alert(tx: Tx, alert_id: int) -> None:
    """Post a staff alert's card or bring it up to date, like `draw_card`."""
    _add(tx, f"call {alert_id}", "alert_card", {"alert_id": alert_id}, delivery_id=f"call {alert_id}")


def draw_payout(tx: Tx, request_id: str) -> None:
    """Post or update the card of a refund that finance is to pay, if there is a finance channel."""
    _add(tx, f"{request_id} payout", "payout_card", {"request_id": request_id}, delivery_id=f"{request_id} payout")


def draw_home(tx: Tx, user: str, request_id: str) -> None:
    """Draw someone's App Home again, with what has come of this request."""
    _add(tx, f"home {user}", "home", {"user": user, "request_id": request_id})


def publish(tx: Tx, channel: str, request_id: str, *parts: Notification, place: int, of: int) -> None:
    payload = {"channel": channel, "request_id": request_id, **_message(parts), "place": place, "of": of}
    _add(tx, channel, "publication", payload)


def reply_to_alert(tx: Tx, alert_id: int, *parts: Notification) -> None:
    _add(tx, f"call {alert_id}", "alert_reply", {"alert_id": alert_id, **_message(parts)})


def post_named(tx: Tx, name: str, to: Thread | str, *parts: Notification) -> None:
    """Post or update a message for `named_posts`. Like a card's drawings, all of one name share an id."""
    _add(tx, str(to), "named", {"name": name, **_message(parts), **_address(to)}, delivery_id=name)


def reply_to_named(tx: Tx, name: str, channel: str, *parts: Notification) -> None:
    _add(tx, channel, "named_reply", {"name": name, **_message(parts)})


def upload(tx: Tx, thread: Thread, file_name: str, text: str) -> None:
    _add(tx, str(thread), "file", {"file_name": file_name, "text": text, **_address(thread)}, secrets.token_hex(4))


def _card_lane(request_id: str, stage: int) -> str:
    """Name the lane that a card and its replies share, so that they go out in order."""
    return f"{request_id}/{stage}"


def _message(parts: Iterable[Notification], receipt: str | None = None) -> dict[str, Any]:
    return {"parts": [part.stored() for part in parts]} | ({"receipt": receipt} if receipt else {})


def _address(to: Thread | str) -> dict[str, str]:
    return {"channel": to.channel, "thread_ts": to.ts} if isinstance(to, Thread) else {"channel": to}


def _add(tx: Tx, lane: str, kind: Kind, payload: dict[str, Any], delivery_id: str | None = None) -> None:
    delivery_id = delivery_id or secrets.token_hex(8)
    tx.run(_ADD, lane=lane, delivery_id=delivery_id, kind=kind, payload=payload, created_at=tx.now, tried=False)
    tx.work.append(Send(lane))


def in_lane(tx: Tx, lane: str) -> list[Delivery]:
    """Return a lane's deliveries, held ones too: if their channel works again, they go before anything newer."""
    return tx.all(Delivery, _IN_LANE, lane=lane)


def remove(tx: Tx, delivery: Delivery) -> None:
    tx.run(_REMOVE, id=delivery.id)


def remove_all_for(tx: Tx, lane: str, request_id: str) -> None:
    for delivery in in_lane(tx, lane):
        if delivery.payload.get("request_id") == request_id:
            remove(tx, delivery)


def hold(tx: Tx, delivery: Delivery, until: datetime, cause: str) -> None:
    """Keep a delivery that can't go out now, for the sweep to bring up again."""
    tx.run(_HOLD, row=delivery.id, held_until=until, held_for=cause)


def held(tx: Tx, most: int) -> tuple[int, list[Delivery]]:
    """Return the number of held deliveries, and the oldest of them."""
    count = tx.value(select(func.count()).where(_IS_HELD))
    return count, tx.all(Delivery, select(outbox).where(_IS_HELD).order_by(outbox.c.id).limit(most))


def release_held(tx: Tx) -> int:
    count = tx.run(update(outbox).where(_IS_HELD), held_until=tx.now)
    tx.work += unfinished(tx)
    return count


def mark_tried(tx: Tx, delivery: Delivery) -> bool:
    """Mark a delivery as tried, and return whether it or another drawing of its card had been tried before."""
    same = {"in_lane": delivery.lane, "with_id": delivery.delivery_id}
    was_tried = any(tx.column(_TRIED, **same))
    tx.run(_MARK_TRIED, **same)
    return was_tried


def delivery_ids(tx: Tx) -> set[str]:
    return set(tx.column(select(outbox.c.delivery_id)))


def unfinished(tx: Tx) -> list[Send]:
    return tx.all(Send, _LANES, now=tx.now)
