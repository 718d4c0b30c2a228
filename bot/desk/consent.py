"""Telling whether a customer has plainly asked for a refund of one amount on one order. A model's word isn't enough.

Only wordings that leave no doubt count, in English and Chinese. Any other costs the customer one press of a button.
Each repeat in a pattern has a bound, which keeps the time linear.
"""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain, islice

from bot.actions.refund.limits import Consent
from bot.base import money
from bot.orders import book
from bot.orders.book import Order, OrderBook
from bot.orders.importing import cells

SIGNS = {"dollar": "$", "buck": "$", "euro": "€", "pound": "£", "quid": "£", "yen": "JPY"}
SIGNS |= {"美元": "USD", "美金": "USD", "欧元": "EUR", "英镑": "GBP", "日元": "JPY", "元": "CNY", "块": "CNY"}
_SIGN = r"(?:[a-z]{0,2}[$€£¥₹₩₺₪]|(?<![a-z])(?:" + "|".join(sorted(money.known_currencies() - {"ALL", "TRY"})) + "))"
NUMBER = re.compile(
    rf"(?<![a-z0-9#_/.-])(?<!\d,)(?:(?P<before>{_SIGN}) ?)?(?P<digits>\d(?:[.,]?\d){{0,20}})"
    rf"(?: ?(?P<after>{_SIGN}|(?:{'|'.join(SIGNS)})s?))?(?![a-z0-9%]|[.,/_-]\d)",
    re.I,
)
REFERENCE = re.compile(r"#?[a-z0-9/_-]{0,40}\d[a-z0-9/_-]{0,40}")
"""What may be an order's number."""
MOST_ASKS = 10

# In the patterns below, each amount of the message has become one of these.
THIS, OTHER = "\ue000", "\ue001"
IN_FULL = re.compile(r"(?:an? )?full refund|refund in full|all (?:of )?my money back|全额退款")
ENDS_AMOUNT = re.compile(
    r" ?(?:$|[^\w\s%]|[\u4e00-\u9fff](?<![个件天次台份])|(?:on|for|from|of (?:my|the) order|to (?:me|my card)"
    r"|back|refund(?:ed)?|please|pls|because|since|as|instead|and|now|today|thanks|thank you|asap|at once)\b)"
)
"""What follows a number if it is all of an amount, and not a count of mugs or “$20 less”."""

_STARTS = r"(?:^|(?<=[.!?;:,\n–—-]) ?|\b(?:and|so) |\b(?=please |pls |kindly ))"
_PLEASE = r"(?:(?:please|pls|kindly|just|(?:can|could) you|i(?:'d like| want| need) you to),? ){0,3}"
_WANTS = r"(?:i|we)(?: just)?(?: want| need| would like|'d like| request| demand)"
_A_REFUND = rf"(?:(?:an? )?(?:partial )?refund (?:of|for) {THIS}|an? {THIS} refund|(?:my |the )?{THIS} back)"
_ORDER = rf"(?:(?:my|the) )?(?:order )?(?P<order>{REFERENCE.pattern})"
ASKS = re.compile(
    rf"{_STARTS}{_PLEASE}(?:refund|reimburse)(?: me| us| the| my| it)?(?: {_ORDER}(?: for|,|:)?)? {THIS}"
    rf"|{_STARTS}{_PLEASE}(?:issue|make|process|give|send|pay)(?: me| us)? (?:{_A_REFUND}|back {THIS})"
    rf"|{_STARTS}{_WANTS} (?:{_A_REFUND}|{THIS} refunded|to be refunded {THIS})"
    rf"|(?:^|(?<=[。,.! ])|请|麻烦|[帮给]我|我[要想])(?:申请)?退(?:款|还|回)?(?:给?我)? ?{THIS}"
)
_CHANGE = r"(?:make (?:it|that)|(?:change|lower|reduce) (?:it|that|(?:the|my) (?:refund|amount)) to)"
ASKS_TO_CHANGE = re.compile(rf"{_STARTS}{_PLEASE}{_CHANGE} {THIS}|改[成为到] ?{THIS}")
ON_ORDER = re.compile(rf" (?:on|for|from|of) {_ORDER}")

SENTENCE_END = re.compile(r"[.!?;。\n](?!\d)")
GIVES_REASON = re.compile(r"\b(?:because|since)\b|因为")
HEDGES = re.compile(
    r"\b(?:if|unless|when|once|after|until|whether|or|either|otherwise|in case|maybe|hypothetically|later|next"
    r"|said|says|told|wrote|asked|asking|promised|supposed|why|each|every|per|minus|plus|never"
    r"|do not|don't(?! work| like| fit))\b|[\"“”>]|如果|要是|假如|否则|是否|或者|还是|会不会|不[要用必想]|别|吗"
)
"""In the same sentence, these make it a condition, a question or someone else's words."""
SECOND_THOUGHTS = re.compile(
    r"\b(?:no[,.!]|actually|never ?mind|wait|hold (?:on|off)|meant|make (?:it|that)|scratch that|ignore|forget"
    r"|cancel|kidding|not (?:yet|now)|second thoughts?|changed my mind|(?:don't|do not)(?: do| refund| bother| pay"
    r"| want (?:it|that|a refund)|[.!]|$))|算了|不对|不用了|先别|改[成为到]"
)


def of(
    order_book: OrderBook, written: Sequence[str], about: Sequence[str], order: Order, amount: Decimal, is_change: bool
) -> Consent:
    """Tell whether the customer asked for this refund, only named its amount, or did neither.

    `written` is all that the customer has written in the thread, with this turn's words last.
    `about` are the orders that those words name, or if they name none, the thread's.
    """
    latest = _with_amounts_marked(written[-1], order, amount)
    asks = chain(ASKS.finditer(latest), ASKS_TO_CHANGE.finditer(latest) if is_change else ())
    if any(
        _is_meant(latest, ask) and _is_for(order_book, order, about, latest, ask) for ask in islice(asks, MOST_ASKS)
    ):
        return "asked"
    marked = (_with_amounts_marked(text, order, amount) for text in reversed(written))
    return "named" if any(THIS in text for text in marked) else "guessed"


def amount_in(text: str, currency: str, order: Order | None) -> Decimal | None:
    """Return the one amount that a message names, to fill in a form. With several, or in doubt, return None."""
    text = _plain(text)
    numbers = islice((number for number in NUMBER.finditer(text) if _is_amount(number, order)), MOST_ASKS)
    readings = [_readings(number, currency) for number in numbers if not book.LIKE_AN_ORDER.match(text, number.start())]
    if not readings and order and IN_FULL.search(text):
        return order.total
    return min(readings[0]) if readings and all(len(one) == 1 and one == readings[0] for one in readings) else None


def _plain(text: str) -> str:
    """Return a message in lower case, without formatting or the lines that quote or forward someone's words."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'").removeprefix("@signoff")
    return re.sub(r"[^\S\n]+", " ", re.sub(f"(?m)^>.*|[*`{THIS}{OTHER}]", "", text)).strip()


def _is_amount(number: re.Match[str], order: Order | None) -> bool:
    is_order = order and order.key.endswith(number["digits"]) and len(number["digits"]) > 2
    return bool(
        number["before"] or number["after"] or (not is_order and ENDS_AMOUNT.match(number.string, number.end()))
    )


def _with_amounts_marked(text: str, order: Order, amount: Decimal) -> str:

    def mark(number: re.Match[str]) -> str:
        if not _is_amount(number, order):
            return number[0]
        return THIS if _readings(number, order.currency) == {amount} else OTHER

    def in_full(words: re.Match[str]) -> str:
        which = THIS if amount == order.total else OTHER
        return f"a refund of {which}" if words[0].isascii() else f"退款{which}"

    return IN_FULL.sub(in_full, NUMBER.sub(mark, _plain(text)))


def _readings(number: re.Match[str], currency: str) -> set[Decimal]:
    """Return the amounts that a number can mean in this currency: none, if it is in another."""
    after = number["after"] or ""
    try:
        found = cells.read_amount(
            f"{number['before'] or ''}{number['digits']}{SIGNS.get(after.removesuffix('s'), after)}", currency
        )
    except ValueError:
        return set()
    # 1,100 isn't a little over one dollar.
    return {one for one in found.values() if one.quantize(money.minor_unit(currency)).compare_total(one) <= 0}


def _is_meant(text: str, ask: re.Match[str]) -> bool:
    """Tell whether an ask for a refund has no condition, isn't quoted, and isn't taken back or corrected later."""
    before, after = text[: ask.start()], text[ask.end() :]
    rest_of_sentence = GIVES_REASON.split(SENTENCE_END.split(after, 1)[0], 1)[0]
    is_hedged = HEDGES.search(f"{SENTENCE_END.split(before)[-1]} {rest_of_sentence}")
    is_question = after[len(rest_of_sentence) :].startswith("?") and " you " not in ask[0]
    is_taken_back = SECOND_THOUGHTS.search(after) or OTHER in after
    return bool(ENDS_AMOUNT.match(after)) and not (is_hedged or is_question or is_taken_back)


def _is_for(order_book: OrderBook, order: Order, about: Sequence[str], text: str, ask: re.Match[str]) -> bool:
    beside = ask.groupdict().get("order") or ((tail := ON_ORDER.match(text, ask.end())) and tail["order"])
    if beside:
        return order_book.find(beside) == order
    others = (word for word in REFERENCE.findall(text)[:20] if len(word) > 2 and order_book.find(word) != order)
    return list(about) == [order.order_id] and not any(others)
