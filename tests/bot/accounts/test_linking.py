"""Linking a channel from Slack, and changing an account there."""

import pytest

from tests.support.accounts import ACME, GLOBEX, IVY, RAJ, ROY, import_accounts, third_organisation_joins
from tests.support.model import says
from tests.support.shop import ADMIN, EVE, MAY, STAFF
from tests.support.slack import APPROVALS, SUPPORT, fields, markup, shown

NEW = "CRIVAL"


async def invite(shop, channel=NEW, organisations=("TRIVAL",)):
    if channel not in shop.workspace.channels:
        shop.workspace.add_channel(channel, "rival", *STAFF)
        shop.workspace.share(channel, *organisations)
    joined = {"type": "member_joined_channel", "user": "UBOT", "channel": channel, "team": "THOME", "inviter": EVE}
    await shop.slack.socket.announce(joined)
    await shop.settle()


async def test_an_invitation_gets_one_card_and_linking_opens_the_channel_with_a_check_on_its_first_refund(shop):
    await invite(shop)
    await invite(shop)
    card = shop.card
    assert shown(card).startswith(f"<@{ADMIN}> *I've been invited to <#{NEW}>* by <@{EVE}>")
    assert shop.answers(await shop.write(ROY, "It crashes", channel=NEW)) == []

    entered = {"name": "Rival <!here>", "emails": "Bob@example.com", "mode": "1"}
    assert not await shop.fill_in(ADMIN, "Link", card, **entered)
    assert f"linked <#{NEW}> to Rival" in shown(shop.current(card))
    assert not any("<!here>" in markup(post) for post in shop.posts(APPROVALS))
    linked = shop.audit("account_changed")[-1]
    assert (linked["actor"], linked["detail"]["organisation"]) == (ADMIN, "TRIVAL")
    assert "bob@" not in str(linked)

    await shop.ask_refund(5, "B-7", ROY, channel=NEW)
    assert "first payment since an admin linked" in shown(shop.card)


async def test_a_new_account_begins_in_draft_mode(shop):
    await invite(shop)
    await shop.fill_in(ADMIN, "Link", name="Rival")
    assert "mode: draft" in await shop.command(ADMIN, f"account <#{NEW}>")


@pytest.mark.parametrize("channel", [SUPPORT, APPROVALS, ACME])
async def test_a_channel_that_is_in_use_gets_no_card(shop, channel):
    await invite(shop, channel)
    assert shop.open_cards == []


@pytest.mark.parametrize("label", ["Link", "Ignore"])
async def test_only_an_admin_decides(shop, label):
    await invite(shop)
    await shop.click(MAY, shop.card, label)
    assert "Only an admin" in shop.whispers(MAY)[0]
    assert len(shop.open_cards) == 1


async def test_an_ignored_channel_can_be_linked_later_by_command(shop):
    await invite(shop)
    await shop.click(ADMIN, shop.card, "Ignore")
    assert shop.open_cards == []
    await shop.command(ADMIN, f"account <#{NEW}|rival> link")
    assert not await shop.fill_in(ADMIN, "Link", name="acme  LTD")
    assert f"*Acme Ltd*\n• channels: <#{ACME}>, <#{NEW}>" in await shop.command(ADMIN, f"account <#{NEW}>")


async def test_where_several_organisations_read_it_the_admin_must_choose(shop):
    await invite(shop, organisations=["TACME", "TRIVAL"])
    form = await shop.press(ADMIN, shop.card, "Link")
    assert "initial_option" not in fields({"blocks": form["blocks"][1:]})["organisation"]
    await shop.slack.submit(ADMIN, form, {"name": "Rival", "organisation": "1"})
    assert "organisation: TRIVAL" in await shop.command(ADMIN, f"account <#{NEW}>")


@pytest.mark.parametrize(
    ("entered", "field", "problem"),
    [
        ({"name": "Rival", "emails": "billing@acme.example"}, "emails", "belongs to Acme Ltd already"),
        ({"name": "Rival", "emails": "rival.example"}, "emails", "isn't a list of whole email addresses"),
        ({"name": "Rival", "stripe_customer": "sub_123"}, "stripe_customer", "begins with cus_"),
        ({"name": "Acme Ltd", "emails": "x@rival.example"}, "emails", "is an account already"),
    ],
)
async def test_a_wrong_form_stays_open_and_links_nothing(shop, entered, field, problem):
    await invite(shop)
    assert problem in (await shop.fill_in(ADMIN, "Link", **entered))[field]
    assert "is no account's" in await shop.command(ADMIN, f"account <#{NEW}>")
    assert "Rival" not in await shop.command(MAY, "accounts")


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("tier Gold", "tier: gold"),
        ("owner none", "owner: none"),
        ("stripe cus_Acme1", "Stripe customer: cus_Acme1"),
        ("name Acme &amp; Sons", "*Acme &amp; Sons*"),
        ("name globex", "belongs to Globex already"),
        (f"owner <@{IVY}|ivy>", "must be one of our own"),
        ("mode loud", "Write answer or draft"),
        ("colour red", "Say what to change"),
        ("guest everyone", "Pick one person"),
    ],
)
async def test_an_admin_changes_a_detail_by_command(shop, typed, answer):
    assert answer in await shop.command(ADMIN, f"account <#{ACME}|acme> {typed}")


async def test_the_staff_can_list_accounts_and_not_change_them(shop):
    assert await shop.command(MAY, "accounts glob") == f"*Globex* · <#{GLOBEX}>"
    assert "is for admins" in await shop.command(MAY, f"account <#{ACME}> mode draft")


async def test_without_an_organisation_in_the_file_the_one_that_reads_the_channel_is_taken(shop):
    await shop.command(ADMIN, f"account <#{ACME}> unlink")
    import_accounts(shop, f"Acme Ltd,{ACME}")
    await shop.ask_refund(5, "C-1", IVY, channel=ACME)
    assert "first payment since" in shown(shop.card)
    await third_organisation_joins(shop)
    assert "organisation: TACME" in await shop.command(ADMIN, f"account <#{ACME}>")


@pytest.mark.parametrize("organisations", [[], ["TACME", "TRIVAL"]])
async def test_if_that_is_not_just_one_nobody_is_taken_then_or_later(shop, organisations):
    shop.workspace.add_channel(NEW, "new")
    if organisations:
        shop.workspace.share(NEW, *organisations)
    import_accounts(shop, f"Acme Ltd,{NEW}")
    await shop.bot.audience.survey()
    shop.workspace.share(NEW, "TACME")
    await shop.bot.audience.survey()
    shop.model.will(says("I can't find it."))
    await shop.write(RAJ, "Where is my order C-1?", channel=NEW)
    assert "ZX-ACME1" not in shop.model.system_prompt
    assert f"exactly one organisation: <#{NEW}>" in shown(shop.posts(APPROVALS)[0])


async def test_a_channel_stays_linked_when_slack_gives_it_a_new_id(shop):
    shop.workspace.add_channel(NEW, "acme")
    await shop.slack.socket.announce({"type": "channel_id_changed", "old_channel_id": ACME, "new_channel_id": NEW})
    await shop.ask_refund(5, "C-1", IVY, channel=NEW)
    assert shop.paid() == {"C-1": 5}
