"""What a file of any format is read into: a document, made of blocks of plain text."""

from dataclasses import dataclass, field

# Below any heading, for the question of a fold-out. One with no text marks where the fold-out ends.
FOLD_OUT_LEVEL = 7


class Unreadable(Exception):
    """A file or a page can't be read. The message names the cause."""


class LeftOut(Exception):
    """A file or a page isn't meant for customers. The message says what it is, such as "a draft"."""


class MarkupError(Unreadable):
    """Something is never closed, which leaves it unclear where a text's private part ends."""

    def __init__(self, cause: str, text_before: str) -> None:
        self.cause = cause
        line = text_before.count("\n") + 1
        super().__init__(f"line {line}: {cause}")


@dataclass(frozen=True)
class Block:
    text: str
    heading_level: int = 0


@dataclass(frozen=True)
class Document:
    blocks: list[Block]
    title: str = ""
    front_matter: dict[str, str] = field(default_factory=dict)
