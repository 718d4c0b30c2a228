def printable(text: str) -> str:
    """Replace control characters with spaces: a terminal obeys them, and a line break ends a file's comment."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
