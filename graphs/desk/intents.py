"""What a message can want, and telling that by key words when there is no embedding model."""

from collections.abc import Collection
from typing import Literal, NamedTuple, get_args

from graphs.desk import keywords

Intent = Literal[
    "question", "order", "refund", "status", "change", "withdraw", "complaint", "person", "yes", "small_talk"
]
ABOUT_AN_ORDER: tuple[Intent, ...] = ("order", "refund", "status")
ABOUT_A_REQUEST: tuple[Intent, ...] = ("status", "change", "withdraw")


class Guess(NamedTuple):
    intent: Intent
    is_sure: bool = True


def possible(has_waiting: bool, offers_person: bool) -> list[Intent]:
    """List what a message can want, given that a request waits or that the desk has just offered a person."""
    depends: dict[Intent, bool] = {"change": has_waiting, "withdraw": has_waiting, "yes": offers_person}
    return [intent for intent in get_args(Intent) if depends.get(intent, True)]


def by_key_words(said: str, possible: Collection[Intent], names_order: bool) -> Guess:
    topics, is_about_refund = keywords.topics_in(said), keywords.asks_about_refund(said)
    may_be_about_request = is_about_refund or ("change" in possible and not topics)
    signs: dict[Intent, bool] = {
        "withdraw": may_be_about_request and keywords.asks_to_withdraw(said),
        "change": may_be_about_request and keywords.asks_to_change(said),
        "status": may_be_about_request and keywords.asks_for_status(said),
        "refund": is_about_refund,
        "order": names_order or keywords.asks_where(said),
    }
    seen = (intent for intent, is_seen in signs.items() if is_seen and intent in possible)
    return Guess(next(seen, "question"), is_sure=names_order or is_about_refund)
