"""Samples of Block Kit, for the stand-in to take and the page to draw."""

MARKUP = "<b>not bold</b> *nor this* <@UCHLOE> &amp;"


def plain(text):
    return {"type": "plain_text", "text": text}


def section(*parts, kind="rich_text_section"):
    elements = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"type": kind, "elements": elements}


def field(name, element):
    return {"type": "input", "block_id": name, "label": plain(name.title()), "element": element | {"action_id": name}}


RICH_TEXT = {
    "type": "rich_text",
    "elements": [
        section(
            MARKUP,
            {"type": "text", "text": "Both", "style": {"bold": True, "italic": True}},
            {"type": "text", "text": "Gone", "style": {"strike": True}},
            {"type": "text", "text": "E4", "style": {"code": True}},
            {"type": "link", "url": "https://example.com/help", "text": "Help"},
            {"type": "link", "url": "javascript:void(0)", "text": "Script"},
        ),
        {"type": "rich_text_list", "style": "ordered", "elements": [section("First")]},
        {"type": "rich_text_list", "style": "bullet", "indent": 1, "elements": [section("Inner")]},
        {"type": "rich_text_list", "style": "ordered", "offset": 1, "elements": [section("Second")]},
        section("def brew():\n    pass", kind="rich_text_preformatted"),
        section("Quoted", kind="rich_text_quote"),
    ],
}
FIELDS = {"type": "section", "fields": [plain("*City*"), plain("<#CBLOG>")]}
FEEDBACK = {
    "type": "context_actions",
    "block_id": "was_it_useful",
    "elements": [
        {
            "type": "feedback_buttons",
            "action_id": "feedback",
            "positive_button": {"text": plain("Good"), "value": "up", "accessibility_label": "This helped"},
            "negative_button": {"text": plain("Bad"), "value": "down"},
        }
    ],
}
ORDERS = [{"text": plain(order), "value": order} for order in ("A-1", "A-2")]
PREFILLED = {
    "type": "modal",
    "id": "V1",
    "title": plain("Prefilled"),
    "submit": plain("Send"),
    "blocks": [
        field("order", {"type": "static_select", "options": ORDERS, "initial_option": ORDERS[1]}),
        field("amount", {"type": "number_input", "is_decimal_allowed": True, "initial_value": "800.50"}),
        field("name", {"type": "plain_text_input", "initial_value": "One line"}),
        field("reason", {"type": "plain_text_input", "multiline": True, "initial_value": "It broke"}),
    ],
}
