import pytest

from bot.knowledge.articles import Passage
from bot.knowledge.index import Index


def is_found(question, title, text):
    """Search by words. The question and the passage share enough of them that only a code can keep them apart."""
    shared = "kettle lid hinge spout handle"
    return bool(Index.of([Passage("a.md", title, f"{text} {shared}")]).search(f"{question}, {shared}", 1))


@pytest.mark.parametrize(
    ("question", "title", "text"),
    [
        ("What is E7", "Error E4", ""),
        ("What is e-7", "Error E4", ""),
        ("What is E 7", "Error E4", ""),
        ("What is ｅ７", "Error E4", ""),
        ("What is E41", "Error E4", ""),
        ("What is F4", "Error E4", ""),
        ("E7 days after buying", "Error E4", ""),
        ("It shows 7", "Error E4", ""),
        ("error number 7", "Error 4", ""),
        ("I get a 500", "Error 429", ""),
        ("error 0x80070005", "Error 0x80070057", ""),
        ("What is E7", "Faults", "E1 is the lid, and E4 is the pump."),
        ("What is F7", "Faults", "E4 is the pump."),
        ("error 12", "Faults", "Error 15 is the pump."),
        ("WM720", "WM710 › Size", ""),
        ("WM710X", "WM710 › Size", ""),
        ("DW450", "WM710 › Size", ""),
        ("My WM710 shows E7", "WM710 › Error E4", ""),
        ("My WM720 shows E4", "WM710 › Error E4", ""),
        ("iPhone 15", "Cases for iPhone 14", ""),
        ("version 2.1", "Version 2.10", ""),
        ("屏幕显示E5", "故障代码E2", ""),
        ("错误代码5", "故障代码2", ""),
    ],
)
def test_a_passage_about_another_code_is_not_found(question, title, text):
    assert not is_found(question, title, text)


@pytest.mark.parametrize(
    ("question", "title", "text"),
    [
        ("What is e-4", "Error E4", ""),
        ("What is E04", "Error E4", ""),
        ("error 4", "Error E4", ""),
        ("wm 710", "WM710 › Size", ""),
        ("E4 or E7", "Error E4", ""),
        ("What is E4", "Faults", "E1 is the lid, and E4 is the pump."),
        ("My WM710 shows E4", "Error E4", ""),
        ("My WM710 smells", "Smells", "Wash at 90 degrees."),
        ("It draws air", "Error E4", ""),
        ("I have 2 of them", "Error E4", ""),
        ("I bought it in 2024", "Error E4", ""),
        ("It cost $250", "Error E4", ""),
        ("It cost 1,250", "Error E4", ""),
        ("This is order A-1", "Error E4", ""),
        ("ORD-1001", "Error E4", ""),
        ("Returns after 120 days", "Returns after 100 days", ""),
    ],
)
def test_other_numbers_and_spellings_do_not_hide_a_passage(question, title, text):
    assert is_found(question, title, text)


@pytest.mark.parametrize("question", ["e-4", "E 4"])
def test_a_code_written_in_two_parts_is_one_word(question):
    passage = Passage("a.md", "Error E4", "The pump is drawing air.")
    assert Index.of([passage]).search(question, 1) == [passage]
