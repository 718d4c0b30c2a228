"""`signoff demo` as a visitor meets it, in headless Chromium."""

import pytest
from playwright.async_api import expect

from tests.bot.sandbox.visitor import LAPTOP, PHONE, needs_chromium, visiting
from tests.support.model import calls, decides, says

pytestmark = needs_chromium


@pytest.fixture
async def you():
    async with visiting(LAPTOP) as visitor:
        yield visitor


async def test_track_refund_escalate_approve_and_reject(you):
    await expect(you.page.get_by_text("No model is set")).to_be_visible()
    await you.start_thread("Where is my order")
    await expect(you.customer).to_contain_text("shipped, tracking number ZX-4471-0925")

    await you.ask_refund("A-1002", "1200.01")
    await expect(you.dialog).to_contain_text("more than the $1,200.00 left")
    await you.dialog.get_by_label("Amount").fill("800")
    await you.page.keyboard.press("Enter")
    await expect(you.customer).to_contain_text("$800.00 on order A-1002 is waiting for approval")

    await you.become("Director")
    await you.button("Approve $800.00").click()
    await expect(you.team).to_contain_text("Only an approver can decide this: @Maria Lopez")
    await you.button("Skip ahead 30 minutes").click()
    await expect(you.team).to_contain_text("@Dana Weiss nobody has decided")
    await you.button("Approve $800.00").click()
    await expect(you.customer).to_contain_text("$800.00 on order A-1002 is recorded")
    await expect(you.team).to_contain_text("Approved by @Dana Weiss")
    await expect(you.button("Approve")).to_have_count(0)

    await you.become("Manager")
    await expect(you.team).not_to_contain_text("Only an approver")
    await you.ask_refund("A-1003", "900")
    await you.button("Reject").click()
    await you.dialog.get_by_label("Reason").fill("It is past the 30 days")
    await you.dialog.get_by_role("button", name="Reject").click()
    await expect(you.customer).to_contain_text("$900.00 on order A-1003 was rejected")

    await you.page.reload()
    await expect(you.customer).to_contain_text("The reason given: It is past the 30 days")


async def test_commands_app_home_a_second_stage_and_expiry(you):
    await you.ask_refund("A-1003", "2500")
    await expect(you.team).to_contain_text("stage 1 of 2")
    await you.write("/signoff pending", "Command or reply")
    await expect(you.team).to_contain_text("1 waiting")

    await you.open("Home", "team")
    await you.page.get_by_role("link", name="Open its card").click()
    await expect(you.team).to_have_accessible_name("#approvals")
    await you.open("Home", "team")
    await you.team.get_by_role("button", name="Approve $2,500.00").click()
    await expect(you.team).to_contain_text("Nothing is waiting for you")
    await you.open("approvals", "team")
    await expect(you.team).to_contain_text("stage 2 of 2")
    await you.button("Skip ahead 30 minutes").dblclick()
    await expect(you.customer).to_contain_text("expired before anyone decided")


async def test_an_article_a_takeover_and_a_rating(you):
    await you.start_thread("Do you ship to Japan?")
    await expect(you.customer).to_contain_text("the European Union and Japan")
    await expect(you.customer).to_contain_text("From our help articles: Shipping")

    await you.customer.get_by_role("button", name="Talk to a person").click()
    await you.button("Take over").click()
    await you.team.get_by_role("link", name="this thread").click()
    await you.write("Maria here. Where should it go?", "Command or reply")
    await expect(you.customer).to_contain_text("Maria here")
    await you.write("To Oslo. Is A-1001 on its way?")
    await expect(you.team).to_contain_text("To Oslo")

    await you.write("/signoff resolve T-1", "Command or reply")
    await you.customer.get_by_role("button", name="5 ★").click()
    await expect(you.customer).to_contain_text("Thank you for your rating")
    await expect(you.customer).not_to_contain_text("ZX-4471-0925")
    await you.button("Hand back").click()
    await expect(you.customer).to_contain_text("handed this conversation back")
    await you.write("Where is A-1001?")
    await expect(you.customer).to_contain_text("ZX-4471-0925")


async def test_what_people_write_stays_text_and_what_is_private_stays_private(you):
    trick = '<img src=x onerror="alert(1)"> *bold* <!channel> <http://evil.test|bank> &amp;'
    await you.write(trick)
    await expect(you.customer).to_contain_text(trick)
    await you.ask_refund("A-1002", "800", trick)
    await expect(you.team).to_contain_text(trick)
    await expect(you.page.locator("img:not([src^='/static/']), a:not([href^='#'])")).to_have_count(0)

    await you.button("My orders").click()
    await expect(you.customer).to_contain_text("ZX-4470-8862")
    await you.become("Ben")
    await you.button("Request a refund").click()
    await expect(you.customer).to_contain_text("someone else's")
    await expect(you.customer).not_to_contain_text("ZX-4470-8862")


async def test_a_refund_from_start_to_finish_on_a_phone_by_keyboard_alone():
    async with visiting(PHONE) as you:
        keyboard = you.page.keyboard
        for name in ("Customer", "A-1002"):
            await you.tab_to(name)
            await keyboard.press("Enter")
        await expect(you.customer.locator(":focus")).to_contain_text("Request a refund")
        await you.tab_to("Request a refund", most_presses=3)
        await keyboard.press("Enter")
        await expect(you.dialog.get_by_label("Amount")).to_have_value("800.00")
        await you.tab_to("Send")
        await keyboard.press("Enter")
        await expect(you.button("Team 1")).to_be_visible()

        for name in ("Team 1", "Approve $800.00"):
            await you.tab_to(name)
            await keyboard.press("Enter")
        await expect(you.team.locator(":focus")).to_contain_text("Approved by @Maria Lopez")
        await expect(you.button("Customer 1")).to_be_visible()
        overflowing = (
            "[...document.querySelectorAll('html, .scroll')].filter(e => e.scrollWidth > e.clientWidth).length"
        )
        assert await you.page.evaluate(overflowing) == 0
        await you.button("Customer 1").click()
        assert (await you.customer.bounding_box())["height"] > PHONE["height"] * 2 / 3


async def test_a_question_a_comment_and_a_lower_amount(you):
    await you.ask_refund("A-1002", "800")
    await you.fill_in("Ask customer", "Ask", Question="Which part broke?")
    await expect(you.customer).to_contain_text("Which part broke?")
    await you.write("Only the steam wand")
    await expect(you.team).to_contain_text("Only the steam wand")
    await you.fill_in("Comment…", "Comment", Comment="A wand costs 150")
    await you.fill_in("Lower amount", "Approve this amount", amount="150")
    await expect(you.customer).to_contain_text("$150.00 on order A-1002 is recorded")
    await expect(you.customer).not_to_contain_text("A wand costs")


async def test_a_pause_a_withdrawal_a_deputy_and_the_digest(you):
    await you.button("/signoff away").click()
    await you.become("Admin")
    await you.button("/signoff pause").click()
    await you.ask_refund("A-1002", "20")
    await expect(you.team).to_contain_text("Automatic payments are paused")
    await you.write("Please cancel my request")
    await expect(you.team).to_contain_text("Withdrawn")

    await you.button("/signoff resume").click()
    await expect(you.team).to_contain_text("It loosens the rules")
    await you.become("Staff")
    await you.button("Approve").click()
    await expect(you.team).to_contain_text("Approved by @Sam Patel (for @Maria Lopez)")
    await you.button("Skip ahead 1 day").click()
    await expect(you.team).to_contain_text("Daily digest")


async def test_with_no_model_only_what_works_is_suggested_and_a_draft_is_published(you):
    await you.open("build")
    await expect(you.customer).to_contain_text("This channel needs a model")
    await expect(you.suggestions).to_have_count(0)
    await you.open("content")
    await expect(you.suggestions).to_have_count(1)

    await you.send_in("content", "Draft:")
    await you.fill_in("Reject", "Reject", Reason="No superlatives")
    await expect(you.customer).to_contain_text("Send the next version here")
    await you.write("Draft: Our winter blend is back. It is good.")
    await expect(you.team).to_contain_text("+ It is good.")
    await you.button("Approve").click()
    await expect(you.team).to_contain_text("stage 2 of 2 · legal")
    await you.become("Director")
    await you.button("Approve").click()
    await you.open("blog")
    await expect(you.customer.locator(".messages")).to_contain_text("Our winter blend is back. It is good.")
    await expect(you.box()).to_have_count(0)


async def test_travel_and_the_pipeline_with_a_model(closed_shop):
    model, keys = closed_shop.model, {k: v for k, v in closed_shop.environment.items() if k.startswith("OPENAI")}
    async with visiting(LAPTOP, **keys) as you:
        room = calls("book_hotel", city="Berlin", check_in="2030-03-04", check_out="2030-03-08")
        model.will(decides(intent="hotel", legs=0), says("Where, and when?"), room, says("Done"))
        await you.send_in("travel", "I need a hotel")
        await expect(you.customer).to_contain_text("Where, and when?")
        await you.write("Berlin, 4 to 8 March")
        await you.button("Approve").click()
        await expect(you.customer).to_contain_text("Hotel: Berlin, 2030-03-04 to 2030-03-08")

        model.will(
            says("Needs"), says("Design"), says("<b>code</b> " * 50), decides(report="Fine", passed=True), says("Enjoy")
        )
        await you.send_in("build", "A Python function")
        await expect(you.customer).to_contain_text("5. delivery: done")
        await you.customer.locator("summary").click()
        await expect(you.customer.get_by_text("<b>code</b>")).to_be_visible()


async def test_the_things_to_try_are_ticked_off_as_they_are_done(you):
    async def ticks(title):
        await expect(you.step(title)).to_contain_text("✓")

    await expect(you.page.get_by_text("Signoff is a Slack support desk")).to_be_visible()
    await you.ask_refund("A-1003", "20")
    await you.open("Audit log", "team")
    await expect(you.team).to_contain_text("Recorded for finance to pay")
    await expect(you.team).to_contain_text("Every row matches its hash")
    await ticks("audit log")
    await expect(you.page.locator("#tour .done")).to_have_count(1)

    await you.open("approvals", "team")
    await you.ask_refund("A-1002", "800")
    await ticks("large refund")
    await you.become("Dana")
    await you.button("Approve").click()
    await ticks("wrong approver")
    await you.button("Skip ahead 30 minutes").click()
    await expect(you.team).to_contain_text("a reminder: this is still waiting")
    await ticks("escalate")
    await you.button("Approve").click()
    await ticks("Approve it")

    await you.become("Maria")
    await you.suggestions.filter(has_text="talk to a person").click()
    await you.button("Take over").click()
    await ticks("Take over")
    await you.send_in("travel", "I need a hotel")
    await you.fill_in("Book a hotel", "Send", City="Berlin", **{"Check In": "2030-03-04", "Check Out": "2030-03-08"})
    await expect(you.team).to_contain_text("2030-03-08")
    await you.button("Approve").click()
    await expect(you.customer).to_contain_text("Hotel: Berlin, 2030-03-04 to 2030-03-08")
    await ticks("Book a trip")

    await you.send_in("credit", "$200")
    await expect(you.team).to_contain_text("Goodwill: $250.00 left of $250.00 this month")
    await you.button("Approve $200.00").click()
    await expect(you.customer).to_contain_text("issue credit for $200.00 has been carried out")
    await expect(you.team).to_contain_text("80% of the budget")
    await ticks("store credit")


async def test_a_draft_keeps_its_paragraphs_and_the_page_remembers_who_and_where_you_are(you):
    await you.become("Ben")
    await you.become("Dana")
    await you.open("content")
    await you.box().fill("Draft: One.\n")
    await you.page.keyboard.press("Shift+Enter")
    await you.page.keyboard.type("Two.")
    await you.page.keyboard.press("Enter")
    await expect(you.team).to_contain_text("Two.")
    assert "One.\n\nTwo." in await you.team.inner_text()

    await you.open("support")
    await expect(you.box()).to_have_attribute("placeholder", "Message #support")
    await you.open("content")
    await you.page.reload()
    await expect(you.page.get_by_role("radio", name="Ben")).to_be_checked()
    await expect(you.page.get_by_role("radio", name="Dana Director")).to_be_checked()
    await you.write("Withdraw my request")
    await expect(you.team).to_contain_text("Withdrawn")


async def test_a_direct_message_is_answered_in_private_and_its_buttons_are_one_key_away(you):
    await you.open("DM")
    await you.write("Where is my order A-1001?")
    await expect(you.customer).to_contain_text("ZX-4471-0925")
    await you.page.keyboard.press("ArrowUp")
    await expect(you.customer.get_by_role("button").first).to_be_focused()
    await you.become("Ben")
    await expect(you.customer).not_to_contain_text("ZX-4471-0925")


async def test_the_rules_follow_the_settings_and_the_days_follow_the_clock(you):
    await you.become("Alex")
    await you.write("/signoff threshold 100", "Command or reply")
    await expect(you.team.get_by_role("table")).to_contain_text("Over $100.00")
    await you.write("/signoff away @sam 1d", "Command or reply")
    until = you.team.locator(".text time").first
    await expect(until).to_contain_text("tomorrow")
    await you.button("Skip ahead 1 day").click()
    await expect(you.team.locator(".byline time").first).to_contain_text("yesterday")
    await expect(until).to_contain_text("today")


async def test_a_thumbs_down_a_yes_and_the_buttons_of_a_waiting_refund(you):
    await you.start_thread("Do you ship to Japan?")
    await you.button("This didn't help").click()
    await expect(you.customer).to_contain_text("Would you like to ask a person?")
    await you.write("yes please")
    await expect(you.team).to_contain_text("needs a person")

    await you.start_thread("A-1002")
    await you.fill_in("Request a refund", "Send")
    await expect(you.team).to_contain_text("Espresso machine")
    await you.fill_in("Change the amount", "Send", Amount="700", Reason="Less")
    await expect(you.button("Approve $700.00")).to_be_visible()
    await you.customer.get_by_role("button", name="Withdraw my request").first.click()
    await expect(you.customer).to_contain_text("$700.00 on order A-1002 is withdrawn")


async def test_a_form_that_cant_be_sent_stays_open_with_its_text(you):
    await you.start_thread("A-1002")
    await you.button("Request a refund").click()
    await you.dialog.get_by_label("Amount").fill("800")
    await you.dialog.get_by_label("Reason").fill("A long story")
    await you.page.route("**/act", lambda route: route.fulfill(body="not an answer"), times=1)
    await you.dialog.get_by_role("button", name="Send").click()
    await expect(you.dialog.get_by_role("alert")).to_contain_text("The sandbox has stopped")
    await you.dialog.get_by_role("button", name="Send").click()
    await expect(you.team).to_contain_text("A long story")


async def test_two_people_of_a_company_share_a_refund_and_the_staff_send_a_draft(you):
    await you.become("Ivy")
    await you.ask_refund("H-3001", "800")
    await expect(you.team).to_contain_text("Harbour Cafés")
    await expect(you.step("Be a company")).to_contain_text("✓")

    await you.become("Raj")
    await you.button("Withdraw my request").click()
    await expect(you.customer).to_contain_text("$800.00 on order H-3001 is withdrawn")

    await you.become("Alex")
    await you.write("/signoff account #harbour-cafes mode draft", "Command or reply")
    await expect(you.team).to_contain_text("draft")
    await you.become("Ivy")
    await you.suggestions.filter(has_text="Where is our order").click()
    await expect(you.team).to_contain_text("ZX-4472-6630")
    await expect(you.customer).not_to_contain_text("ZX-4472-6630")
    await you.team.get_by_role("button", name="Send").click()
    await expect(you.customer).to_contain_text("ZX-4472-6630")
