import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphs.desk.keywords import asks_about_refund, topics_in

CLEAR = {
    "order": [
        "Please refund 800 on A-1",
        "Where is my parcel?",
        "WHERE IS MY\nORDER",
        "You billed me twice",
        "我的订单在哪里",
        "我想refund一下",
    ],
    "tech": ["It crashes", "I can’t log in", "How do I install it?", "I can't install an update", "软件一直闪退"],
    "complaint": [
        "I want to complain",
        "No, I want to complain",
        "Why can't I complain?",
        "No complaints about the lamp, but a complaint about the courier",
        "我要投诉",
        "我不得不投诉",
    ],
    "faq": [
        "Your opening hours?",
        "What is your refund policy?",
        "Does the returns policy cover my order?",
        "Do you offer refunds?",
        "退货政策是什么",
        "请问退款政策",
    ],
    "human": [
        "Human",
        "agent please",
        "This is going nowhere. Real person, please!",
        "Could I speak with someone?",
        "I'd like to talk to a human about this",
        "I don't want a bot, I want a human",
        "No I need a real person",
        "Why can't I talk to a person?",
        "Why won't you let me speak to a manager",
        "Put me through to your supervisor",
        "Get me an agent",
        "Is there a human here?",
        "Can you call me back?",
        "Is there someone I can talk to?",
        "I need help from a human",
        "请人工处理一下",
        "人工",
        "转人工",
        "人工客服在吗",
        "能不能转人工",
        "我想和真人聊",
        "不要机器人，我要人工客服",
        "叫你们经理来",
    ],
}


@pytest.mark.parametrize(("topic", "text"), [(topic, text) for topic, texts in CLEAR.items() for text in texts])
def test_clear_words_name_one_topic(topic, text):
    assert topics_in(text) == [topic]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I don't need a human",
        "I don’t really want to talk to a person",
        "No need to transfer me to an agent",
        "The delivery person left it outside",
        "Should I talk to the delivery person?",
        "I need to speak to a travel agent",
        "Which user agent do you send?",
        "I need an agent for Linux",
        "The server can't connect to the agent",
        "I spoke to an agent yesterday",
        "I'll talk to someone and come back",
        "I have to talk to my manager first",
        "Let me speak with someone in our finance team",
        "I need a human-readable export",
        "You sound like a real person",
        "Are you a human?",
        "Please call me Sam",
        "You can't talk to people like that",
        "Our users can't chat with agents in the widget",
        "我找经理确认一下",
        "No complaints",
        "I don't have any complaints",
        "Can't complain!",
        "This isn't a complaint",
        "I'm not complaining",
        "The compiler keeps complaining",
        "Who can install a skylight?",
        "不需要人工",
        "不用转人工了",
        "我不想找人工客服",
        "你是人工智能吗",
        "需要人工费吗",
        "我不是要投诉",
        "没有投诉",
    ],
)
def test_words_that_only_look_clear_name_none(text):
    assert topics_in(text) == []


def test_every_topic_is_named_in_order():
    assert topics_in("It crashes, so refund it or get me a human") == ["human", "order", "tech"]


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("I want my money back", True),
        ("Was I reimbursed?", True),
        ("请退款", True),
        ("What is your refund policy?", False),
        ("退款政策", False),
        ("Where is my parcel?", False),
    ],
)
def test_a_question_about_policy_asks_for_no_refund(text, asks):
    assert asks_about_refund(text) is asks


@given(st.text(), st.sampled_from(["I want to talk to a human", "请转人工"]), st.text())
def test_a_request_for_a_person_is_found_among_any_other_sentences(before, request, after):
    assert "human" in topics_in(f"{before}. {request}. {after}")


@pytest.mark.parametrize("piece", ["a", " ", "!", "real ", "no complaint ", "what cases ", "talk to ", "不要人工"])
def test_the_longest_message_is_searched_quickly(piece):
    started = time.process_time()
    topics_in(piece * (40_000 // len(piece)))
    assert time.process_time() - started < 1
