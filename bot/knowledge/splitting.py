"""Cutting a long text into pieces that can be quoted."""

import re

MOST_CHARACTERS = 1200
# Best first: a paragraph, a line that is not merely wrapped, a sentence, a clause, a word.
BREAKS = [
    re.compile(pattern)
    for pattern in (r"\n\n", r"\n(?![a-z])", r"[.!?][\"'”)]?\s|[。！？][”」）]?", r"[,;]\s|[，；、]", r"\s")
]


def split(text: str) -> list[str]:
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.splitlines())).strip()
    pieces = []
    start = 0
    while start < len(text):
        end = _end_of_piece(text, start)
        pieces.append(text[start:end].strip())
        start = end
    return list(filter(None, pieces))


def _end_of_piece(text: str, start: int) -> int:
    limit = start + MOST_CHARACTERS
    if limit >= len(text):
        return len(text)
    for pattern in BREAKS:
        # A break near the start would leave a scrap, such as the line that introduces a list.
        if ends := [found.end() for found in pattern.finditer(text, start + MOST_CHARACTERS // 4, limit)]:
            return ends[-1]
    return limit
