import re

import pytest

from bot.desk.routing.examples import OFF_TOPIC, NearestExamples, shipped_examples

BILLING = [
    "Send me a copy of last month's invoice",
    "Add our VAT number to the bill",
    "Update the card we have on file",
]


@pytest.fixture(scope="module")
def nearest(embedder):
    return NearestExamples(embedder, shipped_examples())


@pytest.fixture(scope="module")
def with_billing(embedder):
    return NearestExamples(embedder, shipped_examples() | {"billing": BILLING})


def test_each_route_has_examples_and_no_example_is_repeated():
    examples = shipped_examples()
    assert {route for route in examples if examples[route]} == {"order", "tech", "complaint", "faq", "human", OFF_TOPIC}
    texts = [text for texts in examples.values() for text in texts]
    assert len(texts) == len(set(texts))


@pytest.mark.parametrize(
    ("text", "route"),
    [
        ("The boots I ordered last week still haven't arrived", "order"),
        ("My account is locked and the password is refused", "tech"),
        ("I am appalled by your rude service", "complaint"),
        ("Is American Express accepted as payment?", "faq"),
        ("Enough automation, fetch me a living person", "human"),
    ],
)
def test_a_clear_message_is_routed_with_a_reason_in_figures(nearest, with_billing, text, route):
    chosen, reason = nearest.route(text)
    assert chosen == with_billing.route(text)[0] == route
    assert re.fullmatch(r"similarity \d\.\d\d, \d\.\d\d ahead of the next route", reason)


@pytest.mark.parametrize("text", ["", "👍", "Hello there", "Who painted the Night Watch?", "Is it going to snow?"])
def test_an_off_topic_message_is_left_undecided(nearest, text):
    assert nearest.route(text) is None


@pytest.mark.parametrize("text", ["I need the invoice for March", "Our VAT number is missing from the bill"])
def test_a_route_with_three_examples_can_win(with_billing, text):
    assert with_billing.route(text)[0] == "billing"


def test_a_tie_is_left_undecided(embedder):
    assert NearestExamples(embedder, {"billing": BILLING, "finance": BILLING}).route(BILLING[0]) is None


def test_routes_without_examples_are_passed_over(embedder):
    assert NearestExamples(embedder, {"billing": BILLING, "sales": []}).route(BILLING[0])[0] == "billing"
    assert NearestExamples(embedder, {}).route(BILLING[0]) is None


@pytest.mark.parametrize("text", ["屏幕一直黑着", "东西还没收到", "password 已经没问题了，我想问发票", "Где посылка?"])
def test_a_script_that_the_model_cant_read_is_left_undecided_even_with_examples_in_it(embedder, text):
    examples = {"billing": ["请给我开发票", "Пришлите счёт"], "tech": ["I lost my password"]}
    assert NearestExamples(embedder, examples).route(text) is None
