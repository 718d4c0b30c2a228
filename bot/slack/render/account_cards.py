"""The card that asks the admins whose a channel is, its form, and the news of an account's changes."""

import json
from collections.abc import Mapping
from typing import Any

from bot.accounts.details import NAME_CHARACTERS, NONE
from bot.base.notifications import to_staff
from bot.slack.render.blocks import Block, View, button, entered, field, form, marked, menu, sections
from bot.slack.render.text import escape, mention, mentions

LINK, IGNORE = "link_channel", "ignore_channel"
MODES = {"draft": "Draft answers for the staff to send", "answer": "Answer by itself"}
CHANNELS_NAMED = 50
LABELS = {"stripe_customer": "Stripe customer", "emails": "billing emails", "former_guest": "no longer a guest"}


def invitation(card: to_staff.Invited) -> list[Block]:
    by = f" by {mentions(card.people)}" if card.people else ""
    text = f"{mentions(card.admins)} *I've been invited to <#{card.channel}>*{by}. Is it a customer company's channel?"
    choices = [button(LINK, "Link to an account…", card.channel, "primary"), button(IGNORE, "Ignore it", card.channel)]
    return [marked(f"{text} I answer nobody there until it is linked."), {"type": "actions", "elements": choices}]


def form_for(channel: str, outsiders: list[str]) -> View:
    """Draw the form. Its fields are named like an account's details."""
    line = {"type": "plain_text_input"}
    organisations = menu([*(f"The people of {one}" for one in outsiders), "Only guests whom an admin names"])
    if len(outsiders) < 2:
        organisations["initial_option"] = organisations["options"][0]
    modes = menu(list(MODES.values()))
    fields = [
        field("name", "Account", line | {"max_length": NAME_CHARACTERS}, "The company's name, or an account's."),
        field("organisation", "Who speaks for it here", organisations, "They can see and refund its orders."),
        field("emails", "Billing emails", line, "The orders with these emails are the account's.", optional=True),
        field("stripe_customer", "Stripe customer", line, "Such as cus_NffrFeUfNV2Hib.", optional=True),
        field("tier", "Tier", line, "Such as enterprise.", optional=True),
        field("mode", "The bot will", modes | {"initial_option": modes["options"][0]}, "For a new account."),
    ]
    metadata = json.dumps([channel, [*outsiders, NONE]])
    return form(LINK, "Link a channel", "Link", metadata, marked(f"<#{channel}>"), *fields)


def typed_in(view: View) -> dict[str, str]:
    typed, (channel, organisations) = entered(view), json.loads(view["private_metadata"])
    chosen = {
        "organisation": organisations[int(typed["organisation"] or -1)],
        "mode": list(MODES)[int(typed["mode"] or 0)],
    }
    return typed | chosen | {"channel": channel}


def decided(news: to_staff.InvitationDecided) -> list[Block]:
    what = f"linked <#{news.channel}> to {escape(news.account)}" if news.account else f"left <#{news.channel}> unlinked"
    return [marked(f"{mention(news.admin)} {what}.")]


def changed(news: to_staff.AccountChanged) -> list[Block]:
    check = ["Its next payment needs approval, by someone else."] if news.gives_access else []
    return sections(
        [f"{mention(news.admin)} changed the account *{escape(news.account)}*.", *lines(news.details), *check]
    )


def lines(details: Mapping[str, Any]) -> list[str]:
    def show(value: Any) -> str:
        return ", ".join(map(show, value)) if isinstance(value, list) else escape(value or "")

    def show_ids(name: str, value: Any) -> str:
        ids = [value] if isinstance(value, str) else value or []
        if name in ("channel", "channels", "unlinked"):
            return ", ".join(f"<#{channel}>" for channel in ids)
        return mentions(ids) if name in ("owner", "guest", "guests", "former_guest") else show(value)

    return [f"• {LABELS.get(name, name)}: {show_ids(name, value) or NONE}" for name, value in details.items()]


def unclear(news: to_staff.OrganisationUnclear) -> list[Block]:
    channels, more = news.channels[:CHANNELS_NAMED], len(news.channels) - CHANNELS_NAMED
    listed = ", ".join(f"<#{channel}>" for channel in channels) + (f" and {more:,} more" if more > 0 else "")
    return sections(
        [
            f"These accounts' channels aren't shared with exactly one organisation: {listed}.",
            "So only named guests speak for the account there. "
            "An admin can change that with `/signoff account #channel organisation ID`.",
        ]
    )
