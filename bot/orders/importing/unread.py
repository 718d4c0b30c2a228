"""Columns that an import doesn't understand. To pass over one about dates, refunds or payment could free money."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from bot.base.sheet import Header, SheetError
from bot.orders.importing.layouts import Layout
from bot.orders.importing.rows import STRIPE_PAYMENT

TITLES_NAMED = 5
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"


class Subject(NamedTuple):
    question: str
    columns: Sequence[str]
    """Any of these tells of it. The first is the one to suggest."""
    titles: str
    cells: str = "(?!)"


SUBJECTS = (
    Subject(
        "when the order was placed",
        ("created_at", "purchased_at"),
        r"\b(date|time|timestamp|created|placed|ordered|purchased|fecha)\b(?! by)|datum|日期|时间",
        rf"\d{{4}}[./-]\d\d?[./-]\d\d?\b|\d\d?[./-]\d\d?[./-]\d\d(\d\d)?\b|(\d\d?[ -])?{MONTH}[ -](\d\d?,? )?\d\d",
    ),
    Subject(
        "what has been refunded",
        ("refunded", "refund_items"),
        r"refund|reimburs|credited|credit note|returned|erstatt|gutschrift|rembours|reembols|rimbors|退款",
    ),
    Subject("whether it was disputed", ("dispute", "disputed_amount"), r"disput|charge ?back|charged back"),
    Subject("its payment at Stripe", ("payment_id", "id"), r"stripe|charge id", rf"{STRIPE_PAYMENT.pattern}$"),
    Subject(
        "whether it was paid",
        ("payment_status", "paid", "unpaid", "paid_at"),
        r"paid|payment|financial|outstanding|balance|\b(due|owed|owing)\b|captured|zahl|paiement|\bpag[oa]|付款|支付",
    ),
)


def check(header: Header, sample: Sequence[list[str]], layout: Layout, mapped: Collection[str]) -> list[str]:
    """Refuse a file whose only column on one of the `SUBJECTS` would go unread.

    Returns the titles of further such columns, beside one that is read.
    """
    places, questions, further = header.places, [], []
    unread = {place: title for place, title in enumerate(header.titles) if place not in places.values()}
    known = {*places, *mapped} | ({"payment_status"} if places.keys() & layout.tells_of_payment else set())
    for subject in SUBJECTS:
        titles = [
            unread.pop(place).strip()[:60]
            for place, title in list(unread.items())
            if _is_about(subject, title, [cells[place] for cells in sample if place < len(cells)])
        ]
        if titles and known.isdisjoint(subject.columns):
            questions.append(f"line {header.line}: {_question(subject, titles)}")
        else:
            further += titles
    if questions:
        raise SheetError(*questions)
    return further


def _is_about(subject: Subject, title: str, cells: list[str]) -> bool:
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", title[:200]).lower()
    return bool(re.search(subject.titles, words)) or any(re.match(subject.cells, c.strip(), re.I) for c in cells)


def _question(subject: Subject, titles: list[str]) -> str:
    column, which = subject.columns[0], " or ".join(map(repr, titles[:TITLES_NAMED]))
    others = " (or paid, unpaid, paid_at or payment_method)" * (column == "payment_status")
    return (
        f'does {which} say {subject.question}? If so, add --map "{column}={titles[0]}"{others}. '
        f"If no column does, add --map {column}="
    )
