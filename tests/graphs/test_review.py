import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.base.errors import SignoffError
from bot.base.notifications import in_messages
from bot.store import audit
from graphs.review import changes
from tests.support.model import says
from tests.support.shop import ANN, DIRECTOR, MAX, MAY, request_id
from tests.support.slack import APPROVALS, BLOG, FLOW, markup, shown

REVIEW = """[review]
stages = [{ name = "editor", approvers = ["UMAY", "UMAX"] }, { name = "legal", approvers = ["UDIRECTOR"] }]
publish_to = "CBLOG"
most_versions = 3
"""


@pytest.fixture
async def shop(closed_shop):
    await closed_shop.start_workflow("review", tables=REVIEW)
    return closed_shop


def published(shop):
    return [shown(post) for post in shop.posts(BLOG)]


async def test_a_rejection_at_any_stage_makes_a_new_version_that_starts_again_and_only_the_last_is_published(shop):
    final = "Sale <!channel> & more. It ends on Friday."
    shop.model.will(says("Sale. Best ever."), says("Sale <!channel> & more. Best ever."), says(final))
    thread = await shop.begin("Write about the sale")
    await shop.reject(MAY, "Say more")
    await shop.approve(MAY)
    legal = shop.card
    await shop.reject(DIRECTOR, "No superlatives")
    assert ("Say more" in shop.model.system_prompt, "from legal: No superlatives" in shop.model.system_prompt) == (
        True,
        True,
    )
    assert (shop.model.heard("user"), "No superlatives" in str(shop.answers(thread))) == (
        ["Write about the sale"],
        True,
    )

    card = shown(shop.card)
    assert ("version 3" in card, "editor" in card, final in card, "- Best ever.\n+ It ends on Friday." in card) == (
        True,
    ) * 4
    await shop.approve(DIRECTOR, legal)
    await shop.command(MAX, f"approve {request_id(shop.card)} Reads well")
    assert published(shop) == []
    last = shop.card
    for _ in range(2):
        await shop.approve(DIRECTOR, last)
    assert (published(shop), "<!" in markup(shop.posts(BLOG)[0])) == ([final], False)
    assert shop.answers(thread)[-1] == "Version 3 is published."

    rows = [
        row
        for row in shop._export(lambda tx: audit.export(tx, with_words=True))
        if row["event"] in ("approved", "rejected")
    ]
    assert [(row["detail"]["stage_name"], row["detail"]["version"], row["actor"], row["text"]) for row in rows] == [
        ("editor", 1, MAY, "Say more"),
        ("editor", 2, MAY, None),
        ("legal", 2, DIRECTOR, "No superlatives"),
        ("editor", 3, MAX, "Reads well"),
        ("legal", 3, DIRECTOR, None),
    ]
    stats = await shop.command(MAY, "stats")
    assert ("review: editor: 67% of 3" in stats, "review: legal: 50% of 2" in stats) == (True, True)


async def test_the_writers_own_text_is_never_touched_by_the_model_and_a_comment_is_no_revision(shop):
    thread = await shop.begin("Draft: Our winter blend is back &amp; better. Try it now.")
    await shop.write(ANN, "Any news?", thread)
    await shop.reject(MAY, "Name the price")
    assert (shop.open_cards, "beginning with “Draft:”" in shop.answers(thread)[-1]) == ([], True)
    await shop.write(ANN, "Our winter blend is back &amp; better. Try it for $9.", thread)
    for user in (MAY, DIRECTOR):
        await shop.approve(user)
    await shop.write(ANN, "Draft: One more", thread)
    assert (published(shop), shop.open_cards) == (["Our winter blend is back & better. Try it for $9."], [])


async def test_revisions_are_bounded(shop):
    shop.model.otherwise = says("Sale.")
    thread = await shop.begin("Write about the sale")
    for _ in range(3):
        await shop.reject(MAY)
    assert (len(shop.model.requests), shop.open_cards, "last of 3" in shop.answers(thread)[-1]) == (3, [], True)


async def test_a_long_draft_is_whole_under_each_stages_card_and_whole_when_published(shop):
    text = "\n".join(f"Paragraph {number} says a little about coffee & milk." for number in range(600))
    shop.model.will(says(text))
    thread = await shop.begin("Write a lot")
    assert shop.files(thread) == [("version-1.txt", text)]
    for user in (MAY, DIRECTOR):
        assert "\n".join(shop.answers(shop.card)) == f"*With exactly this text*\n{text}"
        await shop.approve(user)
    assert "\n".join(published(shop)) == text


async def test_one_that_is_too_long_to_publish_goes_back_to_the_writer(shop):
    shop.model.will(says("word " * 9000))
    thread = await shop.begin("Write too much")
    assert ("at most 40000 characters" in shop.answers(thread)[-1], shop.open_cards) == (True, [])


async def test_it_goes_where_the_card_said_and_silence_publishes_nothing(shop):
    await shop.begin("Draft: Moved")
    await shop.start_workflow("review", tables=REVIEW.replace("CBLOG", "CSUPPORT"))
    for user in (MAY, DIRECTOR):
        assert "<#CBLOG>" in shown(shop.card)
        await shop.approve(user)
    thread = await shop.begin("Draft: Forgotten")
    for _ in range(2):
        await shop.wait(days=1)
    assert (published(shop), shop.posts("CSUPPORT"), "expired" in shop.answers(thread)[-2]) == (["Moved"], [], True)


@pytest.mark.parametrize("brief", ["Write a post about our sale", "hello"])
async def test_with_no_model_a_brief_is_no_draft(shop, brief):
    del shop.environment["OPENAI_MODEL"]
    await shop.start_workflow("review", tables=REVIEW)
    thread = await shop.begin(brief)
    assert "I can't write it" in shop.answers(thread)[-1]
    assert shop.open_cards == []
    await shop.write(ANN, "Draft: Our winter blend is back.", thread)
    assert "Our winter blend is back." in shown(shop.card)


async def approve_all(shop):
    await shop.approve(MAY)
    await shop.approve(DIRECTOR)


@pytest.mark.parametrize("how", ["a new draft", "a near copy", "an answer", "an edit", "at once"])
async def test_a_corrected_draft_replaces_the_version_that_waits(shop, how):
    old, new = "Our sale starts on Monday and ends on Friday.", "Our sale starts on Tuesday and ends on Friday."
    thread = shop.compose(ANN, f"Draft: {old}", channel=FLOW)
    await shop.deliver(thread, *([shop.compose(ANN, f"Draft: {new}", thread)] if how == "at once" else []))
    await shop.settle()
    if how == "an answer":
        await shop.fill_in(MAY, "Ask", question="Which day?")
    if how == "an edit":
        await shop.reword(thread, f"Draft: {new}")
    elif how != "at once":
        await shop.write(ANN, new if how == "a near copy" else f"Draft: {new}", thread)
    await approve_all(shop)
    assert published(shop) == [new]


async def test_a_comment_on_one_version_shows_on_the_next(shop):
    thread = await shop.begin("Draft: It cures colds.")
    await shop.fill_in(MAX, "Comment", comment="No health claims")
    await shop.write(ANN, "Draft: It cures most colds.", thread)
    assert "No health claims" in shown(shop.card)


async def test_a_mention_in_a_draft_is_a_name(shop):
    await shop.begin(f"Draft: Well done, <@{MAX}>!")
    assert "Well done, @Max!" in shown(shop.card)
    await approve_all(shop)
    assert published(shop) == ["Well done, @Max!"]


async def test_a_post_that_slack_refuses_has_failed_and_never_goes_out(shop):
    thread = await shop.begin("Draft: We are open.")
    shop.workspace.channels[BLOG]["is_archived"] = True
    await approve_all(shop)
    assert "isn't published. Slack refused it (is_archived)" in shop.answers(thread)[-1]
    assert "is published" not in str([*shop.answers(thread), *map(shown, shop.posts(APPROVALS))])
    shop.workspace.channels[BLOG]["is_archived"] = False
    await shop.wait(hours=1)
    assert published(shop) == []
    assert shop.audit("published") == []


async def test_published_is_said_only_once_slack_has_the_post(shop):
    thread = await shop.begin("Draft: We are open.")
    await shop.approve(MAY)
    shop.faults["chat.postMessage"].append(429)
    await shop.approve(DIRECTOR)
    assert "is published" not in str([*shop.answers(thread), *map(shown, shop.posts(APPROVALS))])
    await shop.wait(minutes=1)
    assert published(shop) == ["We are open."]
    assert shop.answers(thread)[-1] == "Version 1 is published."


async def test_what_the_editor_writes_in_the_thread_goes_on_the_card(shop):
    thread = await shop.begin("Draft: We are open.")
    await shop.write(MAY, "Say until when", thread)
    assert "Say until when" in shown(shop.card)
    assert shop.whispers(MAY) == ["I've put that on the card, as a comment."]


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ("", "review: is missing"),
        (REVIEW.replace("CBLOG", "CNOWHERE"), "review.publish_to.*channel_not_found"),
        (REVIEW.replace(', "UMAX"', "").replace("UDIRECTOR", "UMAY"), "can never be met"),
        (REVIEW + "[[policies]]\ntool = 'publish'\nstages = []", "'publish' isn't a tool"),
    ],
)
async def test_a_review_that_cant_work_stops_the_start(closed_shop, tables, cause):
    with pytest.raises(SignoffError, match=cause):
        await closed_shop.start_workflow("review", tables=tables)


TEXTS = st.lists(st.sampled_from(["Tea", "is", "hot.", "好。", " ", "\n", "!"])).map("".join)


@given(TEXTS, TEXTS)
def test_no_change_is_ever_shown_as_none(old, new):
    assert (changes(old, new) == "Nothing.") == (old == new)


@given(st.lists(st.tuples(st.sampled_from(["a", "&", "好", " ", "\n", "word "]), st.integers(1, 4000)), max_size=8))
def test_a_long_text_loses_only_the_space_at_which_it_is_cut(runs):
    text = "".join(piece * count for piece, count in runs)
    parts = [part.text for message in in_messages(text) for part in message]
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(part in text and len(part) <= 3000 for part in parts)
