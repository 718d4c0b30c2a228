"""Which of the catalogue's languages a customer writes in."""

import re

from bot.base.catalogue.wording import Language

HAN = re.compile(r"[\u4e00-\u9fff]")
KANA = re.compile(r"[\u3040-\u30ff]")
WORD = re.compile(r"(?<!\S)[^\W\d\u4e00-\u9fff]+[.,!?]*(?!\S)")
SAMPLE = 500


def language_of(text: str) -> Language | None:
    """Detect Chinese, or English for any other language. Return None if the text is too short, as "ok" is."""
    text = text[:SAMPLE]
    if KANA.search(text):
        return "en"
    characters, words = len(HAN.findall(text)), len(WORD.findall(text))
    return "zh" if characters > words else "en" if words > 1 else None
