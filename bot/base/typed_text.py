"""Reading a message as its writer typed it. It arrives, and is stored, with mentions and links as tokens."""

import re
from xml.sax import saxutils

TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")


def as_typed(text: str, bot_user: str = "") -> str:
    """Turn Slack's markup back into what the person typed."""

    def unwrap(token: re.Match[str]) -> str:
        target, label = token[1], token[2]
        if target == f"@{bot_user}":
            return "@Signoff"
        if target.startswith(("@", "!", "#")):
            return ("#" if target[0] == "#" else "@") + (label or target[1:]).lstrip("@")
        # Slack makes links of bare addresses and numbers. Only a label of the writer's own hides anything.
        return f"{label} ({target})" if label and label not in target else label or target

    return saxutils.unescape(TOKEN.sub(unwrap, text)).strip()
