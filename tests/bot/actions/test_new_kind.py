"""A kind of action is one class, and one entry in the wiring's list."""

import json

import pytest

from bot.actions.action import Action
from bot.approvals import policies, submitting
from bot.approvals.terms import Terms
from bot.base.notifications import Text
from bot.base.thread import Thread
from bot.runtime import kinds
from bot.store import outbox, texts
from tests.support.model import says
from tests.support.shop import ANN, DIRECTOR, MAY
from tests.support.slack import BLOG, shown


class ThankYou(Action):
    kind = "thank_you"
    verb = "Send"

    @property
    def when_done(self):
        return "It has been posted."

    def carry_out(self, tx, config):
        outbox.post(tx, BLOG, Text(json.loads(texts.about(tx, self.id)["requested"])["note"]))
        super().carry_out(tx, config)


def propose(tx, config, thread):
    arguments = {"note": "Thank you, Ann"}
    terms = Terms.under(config, policies.rule_on_call(config, "thanks", arguments))
    request_id, written = submitting.id_for(tx, thread), {"requested": json.dumps(arguments)}
    submitting.submit(tx, ThankYou, request_id, terms, written, tool="thanks", thread=thread, requester=ANN)


@pytest.fixture
async def shop(closed_shop):
    kinds.KINDS.append(ThankYou)
    await closed_shop.start()
    closed_shop.model.will(says("Go on."))
    message = await closed_shop.write(ANN, "It crashes")
    await closed_shop.bot.db.run(propose, closed_shop.bot.live.current, Thread(message.channel, message.ts))
    await closed_shop.settle()
    yield closed_shop
    kinds.KINDS.remove(ThankYou)


async def test_it_gets_a_card_and_runs_once_after_approval_even_across_a_restart(shop):
    card = shop.card
    assert "Send thanks" in shown(card)
    assert "Thank you, Ann" in shown(card)
    assert not shop.posts(BLOG)
    await shop.start()
    for _ in range(2):
        await shop.approve(MAY, card)
    assert [shown(post) for post in shop.posts(BLOG)] == ["Thank you, Ann"]
    assert "It has been posted." in shown(shop.current(card))


async def test_it_doesnt_run_if_it_is_rejected(shop):
    await shop.reject(MAY)
    assert not shop.posts(BLOG)
    assert len(shop.audit("rejected")) == 1


async def test_it_escalates_like_any_other(shop):
    await shop.wait(minutes=31)
    await shop.approve(DIRECTOR)
    assert len(shop.posts(BLOG)) == 1
