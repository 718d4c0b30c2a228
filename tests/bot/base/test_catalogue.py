import re

import pytest

from bot.base.catalogue.language import language_of
from bot.base.catalogue.wording import check_rewording, shipped
from bot.base.errors import SignoffError
from tests.support.model import refunds
from tests.support.shop import ANN, MAY
from tests.support.slack import shown


def test_chinese_has_every_message_with_the_same_placeholders():
    assert check_rewording(shipped("zh")).keys() >= check_rewording(shipped("en")).keys()


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("A-1 退款", "zh"),
        ("我的 iPhone 15 Pro 坏了", "zh"),
        ("My name is 王伟 and I need help", "en"),
        ("注文はどこですか", "en"),
        ("Où est ma commande ?", "en"),
        ("ORD-1001", None),
        ("ok", None),
    ],
)
def test_the_language_of_a_message(text, language):
    assert language_of(text) == language


async def test_fixed_messages_follow_the_customer_also_hours_later_and_the_card_stays_in_english(shop):
    shop.model.will(refunds("A-1", 800), refunds("A-1", 5), refunds("A-1", 5))
    thread = await shop.write(ANN, "订单 A-1 坏了，请退款 800")
    await shop.write(ANN, "A-1", thread)
    assert "Why it needs approval" in shown(shop.card)
    await shop.start()
    await shop.reject(MAY, "不符合规定")
    answers = shop.answers(thread)
    assert ["$800.00" in answer for answer in answers] == [True] * 3
    assert not re.search("[a-z]{2}", re.sub("<!date.*?>", "", "".join(answers)))

    await shop.write(ANN, "Then please refund 5", thread)
    assert "is waiting for approval" in shop.answers(thread)[-1]


async def test_guided_mode_and_its_forms_follow_too(guided_shop):
    shop = guided_shop
    thread = await shop.write(ANN, "A-1 退款 50")
    form = await shop.press(ANN, shop.menu(thread), "申请退款")
    errors = await shop.slack.submit(ANN, form, {"amount": "9999", "reason": " "})
    assert (len(errors), shop.audit("requested")) == (2, [])
    assert not re.search("[a-z]{2}", "".join([*shop.answers(thread), shown(form), *errors.values()]))


async def test_a_team_rewords_a_message_in_one_language(shop):
    await shop.start(tables='[messages.en]\nrefund_done = "{amount} is on the list for {order}, see {id}."')
    assert "> $5.00 is on the list for A-1, see R-" in shop.answers(await shop.ask_refund(5))[0]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('refund_done = "Done ({id})."', "{amount}, {id}, {order}"),
        ('too_fast = "{config.admins}"', "placeholders and no others: none"),
        ('too_long = "{most!r:>9}"', "{most}"),
        ('too_fast = "{"', "messages.en"),
        ('refund_dnoe = "x"', "isn't a message"),
        ('button_refund = "Please press here to ask for a refund"', "1 to 24 characters"),
    ],
)
def test_a_rewording_that_would_hide_a_fact_or_that_slack_would_refuse_stops_the_start(closed_shop, line, problem):
    with pytest.raises(SignoffError, match=re.escape(problem)):
        closed_shop.configure(tables=f"[messages.en]\n{line}")
