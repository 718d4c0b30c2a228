"""Keeping the model from speaking for the ledger.

What holds in any language is that only code draws the ledger's block. These patterns decide when an
answer carries that block, and take out the claims that they recognise, so that it isn't contradicted.
"""

import re

ABOUT_MONEY = re.compile(
    r"refund|reimburs|money|\bcredited\b|\bpa(y|id) (\w+ )?back|rembours|reembols|erstatt|rimbors|退款|退钱|返金",
    re.I,
)

_MONEY = r"(refund|reimbursement|money|payment)"
_DONE = r"(approved|accepted|granted|issued|processed|paid|sent|made|completed?|confirmed|on (its|the) way)"
_PAID_BACK = r"(refunded|reimbursed|credited)"
_BE = r"(has been|have been|was|were|is|is being|will be|got)"
_REST_OF_SENTENCE = r"(?:[^.!?。！？\n]|[.!?](?=\S))*[.!?。！？]?"
CLAIM = re.compile(
    "(?:"
    + "|".join(
        [
            rf"\b((your|the|a|this) (\S+ ){{0,2}})?{_MONEY}\b(\W+\w+){{0,8}}? ({_BE} (\w+ )?){_DONE}\b",
            rf"\b{_MONEY} {_DONE}\b",
            rf"\b((I|we)('ve|’ve| have| just)* )?{_DONE} (a|your|the) (\S+ ){{0,2}}{_MONEY}\b",
            rf"\b(I|we)('ve|’ve| have| just)* {_PAID_BACK}\b",
            rf"\b(you|it|your \w+|the \w+)?\b ?{_BE} (\w+ )?{_PAID_BACK}\b",
            r"(您的|你的)?退款[^。！？\n]{0,20}?(已|成功)|已[^。！？\n]{0,8}退款",
        ]
    )
    + ")"
    + _REST_OF_SENTENCE,
    re.I,
)


def without_claims(answer: str, instead: str) -> str:
    return CLAIM.sub(lambda claim: f" {instead}", answer).replace(f"  {instead}", f" {instead}").strip()


def concerns_money(said: str, answer: str) -> bool:
    return bool(ABOUT_MONEY.search(said) or ABOUT_MONEY.search(answer) or CLAIM.search(answer))
