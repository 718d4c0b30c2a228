def printable(text: str) -> str:
    """For what others wrote: a terminal obeys control characters, and a file's comment ends at a line break."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
