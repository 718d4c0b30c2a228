"""The card of a draft, and the form in which it is edited."""

from bot.base.notifications import in_pieces, to_staff
from bot.base.thread import Thread
from bot.conversations.drafts import Draft
from bot.slack.render.blocks import TEXT_BOX_CHARACTERS, Block, View, button, field, form, marked, plain, text_box
from bot.slack.render.text import customer_of, mentions, thread_link

SEND, EDIT, DISCARD = "send_draft", "edit_draft", "discard_draft"
ENDINGS = {
    "sent": ":white_check_mark: *Sent* by {staff}.",
    "edited": ":white_check_mark: *Edited and sent* by {staff}.",
    "discarded": "*Discarded* by {staff}.",
    "overtaken": "*Not sent*, because the conversation has moved on.",
}


def draw(card: to_staff.Draft, workspace_url: str) -> list[Block]:
    whom, where = customer_of(card.customer, card.account), thread_link(workspace_url, card.thread)
    blocks = [marked(f"*A draft answer* for {whom} in {where}")]
    blocks += [marked("*They wrote*"), plain(card.said)] if card.said else []
    if card.ending:
        return [*blocks, *_words(card.draft), marked(ENDINGS[card.ending].format(staff=mentions(card.people)))]
    value = f"{card.thread} {card.id}"
    if card.draft:
        blocks += [marked("*The draft*"), *_words(card.draft)]
        choices = [button(SEND, "Send", value, "primary"), button(EDIT, "Edit…", value)]
    else:
        blocks += [marked("*The bot has no answer to this.*")]
        choices = [button(EDIT, "Write an answer…", value, "primary")]
    return [*blocks, {"type": "actions", "elements": [*choices, button(DISCARD, "Discard", value)]}]


def _words(text: str) -> list[Block]:
    return [plain(piece.text) for piece in in_pieces(text)]


def parse(value: str) -> tuple[Thread, str]:
    thread, draft_id = value.split()
    return Thread.parse(thread), draft_id


def form_for(draft: Draft) -> View:
    fits = 0 < len(draft.text) <= TEXT_BOX_CHARACTERS
    box = text_box(TEXT_BOX_CHARACTERS) | ({"initial_value": draft.text} if fits else {})
    answer = field("answer", "Answer", box, "The customer gets this from the bot. You can use simple Markdown.")
    return form(EDIT, "Edit and send", "Send", f"{draft.thread} {draft.id}", answer)
