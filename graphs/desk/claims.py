"""Keeping the model from speaking for the ledger. An answer is shown whole or not at all.

What holds in any language is that only code draws the ledger's block. `concerns_money` says when an answer carries
that block, and errs on the side of showing it. `claims_in` finds the sentences that would contradict it.
"""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal

from rapidfuzz import fuzz

from graphs.desk.turn import PaidBack

_CODES = "USD|EUR|GBP|JPY|CNY|RMB|CAD|AUD|NZD|CHF|INR|BRL|MXN|SEK|NOK|DKK|PLN|KRW|SGD|HKD|ZAR|AED|KWD"
_SIGN = rf"(?:[$€£¥₹₩₺₪₽₫₱฿₦₴]|\b(?:{_CODES})\b)"
_UNIT = (
    r"(?:d[oó]l+ar|buck|euro|pound|libra|livre|pfund|sterlin|peso|rea[il]s?\b|fran[ck]|kr\b|kron|z[lł]|ru[pb]"
    r"|lir[ae]|yen|yuan|won\b|dinar|dirham|cents?\b|долл|евро|руб|грн|[美欧港日]?[元圆円块币]|ドル|ユーロ"
    r"|달러|원|دولار|ريال|درهم|डॉलर|रुप)"
)
_NUMBER = r"\d(?:[.,]?\d){0,20}"
AMOUNT = re.compile(rf"{_SIGN} ?({_NUMBER})|(?<![\d.,-])({_NUMBER}) ?(?:{_SIGN}|{_UNIT})", re.I)
BARE_NUMBER = re.compile(rf"(?<![\d#a-z/:.,-]){_NUMBER}(?![\d/:a-z-])(?! (?:sec|min|hour|day|week|month))", re.I)
ABOUT_MONEY = re.compile(
    r"refund|reimburs|money|\bfunds\b|\bcredit(?! card)|compensat|repa(?:y|id)|charge ?back|dollars|euros"
    r"|\b(?:pa(?:y|id)|wire|wired|cash|amount|sum|price|cost)\b(?: \w+){0,3} (?:back|returned)"
    r"|revers\w{1,3} (?:\w+ ){0,2}(?:charge|payment)|out of pocket|make you whole"
    r"|\b(?:to|on|onto|in|into) your (?:\w+ ){0,2}(?:card|bank|statement|wallet|paypal|payment method)"
    r"|rembours|reembols|erstatt|rimbors|devuel|devol[uv]|estorn|gutschr|gutgeschr|überw|terugbeta|återbeta"
    r"|zwrot|zwróci|\biade|dinero|dinheiro|argent\b|\bgeld|soldi|возвра|верн[уё]|деньг|hoàn tiền"
    r"|退款|退钱|退回|退还|到账|赔|返金|払い戻|환불|استرد|रिफंड",
    re.I,
)
MAY_BE_ABOUT_MONEY = re.compile(
    r"\b(?:charge[ds]?|pa(?:y|id|yment)|amount|cost|price|fee|owe[ds]?|waived?|balance|account|card|voucher"
    r"|transfer(?:red)?|back|in full|on us|done|sorted|settled|taken care|covered|approved|authori[sz]ed"
    r"|processed|issued|(?:business|working) days)\b|钱|款",
    re.I,
)
"""In a thread about an order."""
KNOWN_LANGUAGE = re.compile(
    r"\b(?:the|y?our|you|it|and|that|this|t?here|has|have|with|what|which|how|would|please|sorry)\b|[的了您你吗请]",
    re.I,
)
SHORTEST_PROMISE = 8

_WORDS = r"(?:\S{1,40} ){0,6}?"
_MONEY = (
    r"(?:\b(?:refund(?! request| policy)|reimbursement|money|funds|credit(?! card)|charge|(?:full|whole) amount)\b"
    rf"|(?<!of )(?<!\()(?:{AMOUNT.pattern}))"
)
_OBJECT = rf"(?:\S{{1,40}} ){{0,3}}?{_MONEY}"
_WE = r"\b(?:i|we)"
_ALSO = r"(?: (?:just|already|now|also|successfully|fully|(?:gone|went|go) ahead and)){0,3}"
_PAID_BACK = r"(?:refunded|reimbursed|credited|compensated|paid back)"
_DONE = (
    rf"(?:{_PAID_BACK}|approved|authori[sz]ed|granted|issued|initiated|processed|paid|sent|made|completed?|confirmed"
    r"|returned|reversed|transferred|wired|applied|arranged|given|put|on (?:its|their|the) way|(?:heading|coming) back)"
)
_DO = r"(?:issu|process|send|approv|return|revers|transferr?|pay|giv|putt?)(?:e|ing)?"
PAST = re.compile(
    rf"{_WE}(?:'ve| have)?{_ALSO} (?:{_PAID_BACK}|{_DONE} {_OBJECT})"
    rf"|{_MONEY} {_WORDS}(?:(?:(?:has|have) (?:\w+ )?been|was|were|got) (?:\w+ )?{_DONE}|has gone through)\b"
    rf"|(?:'s been|'ve been|has been|have been|was|were) (?:\w+ )?{_PAID_BACK}|^\W*refund {_DONE}\b"
    r"|退款[^。！？\n]{0,20}?(?:已|成功)|已[^。！？\n]{0,12}(?:退款|退回|退还)|返金(?:いた)?しました"
    r"|\b(?:hemos|he|ha sido) (?:devuelto|reembolsado)|\b(?:avons|ai|été) remboursé"
    r"|\b(?:haben|habe|wurde) [^.!?]{0,40}(?:erstattet|überwiesen)|\b(?:abbiamo|ho|stato) rimborsato",
    re.I,
)
PROMISE = re.compile(
    rf"{_WE}(?:'ll| will|'m| am|'re| are)(?: going to)?{_ALSO}"
    rf" (?:(?:refund|reimburs|credit)(?:e|ing)?\b|{_DO} {_OBJECT})"
    rf"|(?:\b(?:your|the) (?:\w+ )?|^){_MONEY} {_WORDS}(?:is|are|will be|should be) (?:\w+ )?{_DONE}\b"
    rf"|\byou(?:'ll| will| should) (?:be {_PAID_BACK}|(?:get|receive|see) {_OBJECT})",
    re.I,
)
CONDITION = re.compile(
    r"\b(?:if|once|when|after|unless|provided|as soon as|as long as|usually|normally|typically|always|policy)\b", re.I
)
DENIAL = re.compile(r"\b(?:no|not|never|nothing|cannot|whether|if|once|when|until)\b|n't|没有|未|如果|是否", re.I)
SENTENCE = re.compile(r"(?:[^.!?。！？\n]|[.!?](?=\S))+[.!?。！？]?")
CLAUSE = re.compile(r"[,;:，—]| - | but ")
QUOTES_FROM = 90
"""How like a passage of an article, out of 100, a sentence must be to count as quoting it."""


def concerns_money(text: str, is_about_order: bool = False) -> bool:
    if ABOUT_MONEY.search(text) or AMOUNT.search(text) or any(claims_in(text)):
        return True
    has_number = BARE_NUMBER.search(text)
    if sum(map(str.isalpha, text)) >= SHORTEST_PROMISE and not KNOWN_LANGUAGE.search(text):  # so its words say little
        return bool(is_about_order or has_number)
    return is_about_order and bool(has_number or MAY_BE_ABOUT_MONEY.search(text))


def claims_in(text: str) -> Iterator[str]:
    """Yield the sentences which say that money has gone back to the customer, or promise that it will."""
    for sentence in SENTENCE.findall(text):
        plain = " ".join(sentence.replace("’", "'").split())
        claim = PAST.search(plain) or (not CONDITION.search(plain) and PROMISE.search(plain))
        if claim and not plain.endswith(("?", "？")):
            clause = CLAUSE.split(plain[: claim.start()])[-1] + claim[0]
            if not DENIAL.search(clause):
                yield plain


def is_supported(claim: str, paid: PaidBack, articles: Collection[str], results: Collection[str]) -> bool:
    """Tell whether the ledger, an article or the result of a team's tool bears a claim out."""
    amounts = {_value(before or after) for before, after in AMOUNT.findall(claim)}

    def has_amounts(source: str) -> bool:
        return amounts <= set(map(_value, re.findall(_NUMBER, source)))

    if amounts <= {*paid.amounts, sum(paid.amounts)} if amounts else paid.is_all_that_was_asked:
        return True
    if any(has_amounts(result) and concerns_money(result, is_about_order=True) for result in results):
        return True
    passages = (" ".join(article.lower().split()) for article in articles if has_amounts(article))
    return any(fuzz.partial_ratio(claim.lower(), passage) >= QUOTES_FROM for passage in passages)


def _value(number: str) -> Decimal:
    """Read a number in either style. Three digits after a separator are thousands."""
    whole, fraction = re.split(r"(?:[.,](?=\d\d?$)|$)", number, maxsplit=1)
    return Decimal(f"{re.sub('[.,]', '', whole)}.{fraction or 0}")
