"""Whom a message is for, and whether it asks for anything, going by its mentions and its words."""

import re
import unicodedata

from bot.store.inbox import Incoming

MENTION = re.compile(r"<(?:@|!subteam\^)(\w+)[^<>]{0,100}>")
MOST_MENTIONS = 10
GREETING = re.compile(r"\s*(?:(?:hi|hey|hello|dear|(?:good )?(?:morning|afternoon|evening)|你好|您好)[\s,!，]*)?", re.I)
EMOJI_NAME = re.compile(r":[a-z0-9_+'-]{1,100}:")
THANKS = re.compile(
    r"((ok|okay|great|perfect|cool|awesome|many|got it) )?(thanks|thank you|thankyou|thx|ty|cheers)"
    r"( (a lot|so much|very much|again|for (the|your) help))?|(好的 ?)?(谢谢(你|您)?|多谢|感谢)"
)


def mentioned(message: Incoming) -> list[str]:
    """Return the people and groups that a message mentions, unless it only thanks them."""
    if not message.is_message or THANKS.fullmatch(_bare(MENTION.sub(" ", message.text))):
        return []
    return list(dict.fromkeys(MENTION.findall(message.text)))[:MOST_MENTIONS]


def addressee(message: Incoming) -> str | None:
    """Return whom a message mentions first of all, after any greeting."""
    greeting = GREETING.match(message.text)
    opening = MENTION.match(message.text, greeting.end() if greeting else 0)
    return opening[1] if opening else None


def needs_no_answer(message: Incoming, bot_user: str) -> bool:
    """Tell whether a message is for someone other than the desk, or is only thanks or an emoji."""
    if not message.is_message:
        return False
    text = message.text.lstrip()
    if opening := MENTION.match(text):
        if opening[1] != bot_user:
            return True
        if not (text := text[opening.end() :]).strip():
            return False
    if message.files or "?" in text or "？" in text:
        return False
    return not (bare := _bare(text)) or bool(THANKS.fullmatch(bare))


def _bare(text: str) -> str:
    """Return what is left of a text without emoji, punctuation and spacing."""
    kept = (c if unicodedata.category(c)[0] in "LN" else " " for c in EMOJI_NAME.sub(" ", text.lower()))
    return " ".join("".join(kept).split())
