"""Reading a tracker's answer for the address of the ticket that it has filed."""

from collections.abc import Iterator

from bot.base.notifications import links_in
from bot.tools.payment_results import object_in

LINK_FIELDS = ("html_url", "webUrl", "web_url", "browse_url", "permalink", "link", "url")
"""Those that are surest to be a page, and not an API's address, come first."""
LINK_CHARACTERS = 500


def link_in(result: str, sent: str) -> str | None:
    """Find a ticket's address in a tool's answer, which may repeat the customer's links from the ticket, `sent`."""
    named = [value for name in LINK_FIELDS for field, value in fields_of(result) if field == name]
    in_fields = (link for link in links_in(*named) if link not in sent)
    in_words = (link for link in links_in(result) if link.split("/")[2].lower() not in sent.lower())
    return next((link for link in (*in_fields, *in_words) if len(link) <= LINK_CHARACTERS), None)


def fields_of(result: str) -> Iterator[tuple[str, str]]:
    """Yield the plain values of an answer, and then of the objects directly in it."""
    answer = object_in(result) or {}
    for part in (answer, *(inner for inner in answer.values() if isinstance(inner, dict))):
        yield from ((name, str(value)) for name, value in part.items() if type(value) in (str, int))
