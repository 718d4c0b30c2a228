"""Error codes and model numbers. They look alike to a search, but the answer for one is wrong for the next."""

import re
import unicodedata
from dataclasses import dataclass

from bot.knowledge.articles import Passage
from bot.knowledge.words import EMPTY, heading

BEFORE_AN_ERROR = re.compile("err(?:or)?s?|codes?|faults?|status|shows|says|flashing|blinking|代码|错误|故障|显示")
BEFORE_A_RECORD = re.compile("order|ord|invoice|ticket|订单")
UNIT = (
    "[ -]?(?:seconds?|minutes?|mins?|hours?|days?|weeks?|months?|years?|times|am|pm|st|nd|rd|th|dollars?|euros?|"
    r"pounds?|percent|degrees?|[cm]m|kg|lbs?|ml|litres?|liters?|[kmg]b|ghz|watts?)(?![a-z])"
    r"| ?[%°天年月日元个次分秒]|,\d"
)
NUMBER = re.compile(
    r"(?<![a-z0-9$€£¥])(?<!\d[.,])"
    r"(?:(?P<word>[a-z]++|[\u3400-\u9fff]{2})(?: number| no\.)?(?:[ :#]+|(?<![a-z])))?"
    r"(?:(?P<letters>[a-z]+(?=-?\d)|[b-hj-z](?= ))[ -]?)?"
    rf"(?P<digits>(?>\d+(?:\.\d+)*))(?(letters)|(?!{UNIT}))(?P<ending>[a-z0-9]*)"
)
LONG_BUT_NO_YEAR = re.compile(r"(?!(?:19|20)\d\d$)\d{3}")
ERROR = "error"


@dataclass(frozen=True)
class Code:
    """A number that may name something: "E4", "WM-710", "error 404" or "iPhone 15"."""

    word_before: str
    letters: str
    number: str

    @property
    def series(self) -> str:
        """Return what the code has in common with those that it could be taken for."""
        if len(self.letters) == 1 or (not self.letters and BEFORE_AN_ERROR.fullmatch(self.word_before)):
            return ERROR
        return self.letters or self.word_before

    @property
    def is_certain(self) -> bool:
        """Tell whether it must be a code. The 15 of "iPhone 15" looks just like that of "bought 15"."""
        named = self.series in (ERROR, "model", "version", "型号")
        return bool(self.letters or named or LONG_BUT_NO_YEAR.match(self.number))

    def is_among(self, others: set["Code"]) -> bool:
        # A customer may say "error 4" for E4.
        return any(
            self.number == other.number and (self.letters == other.letters or not (self.letters and other.letters))
            for other in others
        )


def codes(text: str) -> set[Code]:
    """Return a text's numbers, except prices, other amounts and the numbers of orders."""
    found = set()
    for match in NUMBER.finditer(unicodedata.normalize("NFKC", text).casefold()):
        word, letters = match["word"] or "", match["letters"] or ""
        if not any(map(BEFORE_A_RECORD.fullmatch, (word, letters))):
            found.add(Code("" if word in EMPTY else word, letters, match["digits"].lstrip("0") + match["ending"]))
    return found


def is_about_the_error(passage: Passage, asked: set[Code]) -> bool:
    """Tell whether the passage's heading names an error code that was asked about."""
    return any(code.series == ERROR and code.is_among(asked) for code in codes(heading(passage.title)))


def is_about_another(passage: Passage, asked: set[Code]) -> bool:
    """Tell whether the passage lacks a code that was asked about, and has another in its place."""
    if not asked:
        return False
    in_title, in_text = codes(passage.title), codes(passage.text)
    missing = {code for code in asked if not code.is_among(in_title | in_text)}
    if missing == asked and all(any(code.is_certain for code in side) for side in (asked, in_title)):
        return True
    others = {code for code in in_title | {code for code in in_text if code.is_certain} if not code.is_among(asked)}
    return any(code.series == other.series for code in missing for other in others if code.series)
