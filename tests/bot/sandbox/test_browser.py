"""`signoff demo` as a visitor meets it, in headless Chromium."""

import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.model import calls, decides, says
from tests.support.process import demo

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 320, "height": 640}

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the sandbox's page is tested only with chromium on the PATH")
expect.set_options(timeout=20_000)


class Visitor:
    def __init__(self, page):
        self.page = page
        self.support, self.approvals = page.locator("#support"), page.locator("#approvals")
        self.dialog = page.get_by_role("dialog")

    def button(self, name):
        return self.page.get_by_role("button", name=name).last

    async def become(self, who):
        await self.page.get_by_role("radio", name=who).check()

    async def write(self, text, box="Message"):
        await self.page.get_by_role("textbox", name=box).fill(text)
        await self.page.keyboard.press("Enter")

    async def start_thread(self, suggestion):
        threads = await self.support.locator(".thread").count()
        await self.page.get_by_role("group", name="Suggested messages").get_by_text(suggestion).click()
        await expect(self.support.locator(".thread").nth(threads)).to_contain_text("Talk to a person")

    async def send_in(self, channel, suggestion):
        await self.page.get_by_label("Channel", exact=True).select_option(label=channel)
        await self.page.get_by_role("group", name="Suggested messages").get_by_text(suggestion).click()

    async def ask_refund(self, suggestion, amount, reason="It arrived broken"):
        await self.start_thread(suggestion)
        await self.button("Request a refund").click()
        await self.dialog.get_by_label("Amount").fill(amount)
        await self.dialog.get_by_label("Reason").fill(reason)
        await self.dialog.get_by_role("button", name="Send").click()

    async def fill_in(self, button, submit, **fields):
        await self.button(button).click()
        for label, text in fields.items():
            await self.dialog.get_by_label(label).fill(text)
        await self.dialog.get_by_role("button", name=submit).click()

    async def tab_to(self, name):
        for _ in range(60):
            await self.page.keyboard.press("Tab")
            if await self.page.get_by_role("button", name=name).and_(self.page.locator(":focus")).count():
                return
        pytest.fail(f"Tab never reaches {name}")


@asynccontextmanager
async def visiting(viewport, **environment):
    async with demo(**environment) as address, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM)
        page = await browser.new_page(viewport=viewport)
        troubles = []
        page.on("pageerror", troubles.append)
        page.on("console", lambda line: line.type == "error" and troubles.append(line.text))
        page.on("request", lambda request: request.url.startswith(address) or troubles.append(request.url))
        await page.goto(address)
        yield Visitor(page)
        await browser.close()
    assert troubles == []


@pytest.fixture
async def you():
    async with visiting(LAPTOP) as visitor:
        yield visitor


async def test_track_refund_escalate_approve_and_reject(you):
    await expect(you.page.get_by_text("SIGNOFF_MODEL")).to_be_visible()
    await you.start_thread("Where is my order")
    await expect(you.support).to_contain_text("shipped, tracking number ZX-4471-0925")

    await you.ask_refund("A-1002", "1200.01")
    await expect(you.dialog).to_contain_text("more than the $1,200.00 left")
    await you.dialog.get_by_label("Amount").fill("800")
    await you.page.keyboard.press("Enter")
    await expect(you.support).to_contain_text("$800.00 on order A-1002 is waiting for approval")

    await you.become("Director")
    await you.button("Approve $800.00").click()
    await expect(you.approvals).to_contain_text("Only an approver can decide this: @Maria Lopez")
    await you.button("Skip ahead 30 minutes").click()
    await expect(you.approvals).to_contain_text("@Dana Weiss nobody has decided")
    await you.button("Approve $800.00").click()
    await expect(you.support).to_contain_text("$800.00 on order A-1002 is recorded")
    await expect(you.approvals).to_contain_text("Approved by @Dana Weiss")
    await expect(you.button("Approve")).to_have_count(0)

    await you.become("Manager")
    await expect(you.approvals).not_to_contain_text("Only an approver")
    await you.ask_refund("A-1003", "900")
    await you.button("Reject").click()
    await you.dialog.get_by_label("Reason").fill("It is past the 30 days")
    await you.dialog.get_by_role("button", name="Reject").click()
    await expect(you.support).to_contain_text("$900.00 on order A-1003 was rejected")

    await you.page.reload()
    await expect(you.support).to_contain_text("The reason given: It is past the 30 days")


async def test_commands_app_home_a_second_stage_and_expiry(you):
    await you.ask_refund("A-1003", "2500")
    await expect(you.approvals).to_contain_text("stage 1 of 2")
    await you.write("/signoff pending", "Command or reply")
    await expect(you.approvals).to_contain_text("1 waiting")

    await you.page.get_by_role("tab", name="Home").click()
    await you.page.get_by_role("link", name="Open its card").click()
    await expect(you.approvals).to_be_visible()
    await you.page.get_by_role("tab", name="Home").click()
    await you.page.locator("#home").get_by_role("button", name="Approve $2,500.00").click()
    await expect(you.page.locator("#home")).to_contain_text("Nothing is waiting for you")
    await you.page.get_by_role("tab", name="approvals").click()
    await expect(you.approvals).to_contain_text("stage 2 of 2")
    await you.button("Skip ahead 30 minutes").dblclick()
    await expect(you.support).to_contain_text("expired before anyone decided")


async def test_an_article_a_takeover_and_a_rating(you):
    await you.start_thread("How long does delivery")
    await expect(you.support).to_contain_text("two to four working days")
    await expect(you.support).to_contain_text("From our help articles: Shipping")

    await you.support.get_by_role("button", name="Talk to a person").click()
    await you.button("Take over").click()
    await you.approvals.get_by_role("link", name="this thread").click()
    await you.write("Maria here. Where should it go?", "Command or reply")
    await expect(you.support).to_contain_text("Maria here")
    await you.write("To Oslo. Is A-1001 on its way?")
    await expect(you.page.locator("#threads")).to_contain_text("To Oslo")

    await you.write("/signoff resolve T-1", "Command or reply")
    await you.support.get_by_role("button", name="5 ★").click()
    await expect(you.support).to_contain_text("Thank you for your rating")
    await expect(you.support).not_to_contain_text("ZX-4471-0925")
    await you.button("Hand back").click()
    await expect(you.support).to_contain_text("handed this conversation back")
    await you.write("Where is A-1001?")
    await expect(you.support).to_contain_text("ZX-4471-0925")


async def test_what_people_write_stays_text_and_what_is_private_stays_private(you):
    trick = '<img src=x onerror="alert(1)"> *bold* <!channel> <http://evil.test|bank> &amp;'
    await you.write(trick)
    await expect(you.support).to_contain_text(trick)
    await you.ask_refund("A-1002", "800", trick)
    await expect(you.approvals).to_contain_text(trick)
    await expect(you.page.locator("img:not([src^='/static/']), a:not([href^='#'])")).to_have_count(0)

    await you.button("My orders").click()
    await expect(you.support).to_contain_text("ZX-4470-8862")
    await you.become("Ben")
    await you.button("Request a refund").click()
    await expect(you.support).to_contain_text("someone else's")
    await expect(you.support).not_to_contain_text("ZX-4470-8862")


async def test_a_refund_from_start_to_finish_on_a_phone_by_keyboard_alone():
    async with visiting(PHONE) as you:
        keyboard = you.page.keyboard
        await expect(you.button("A-1002")).to_be_visible()
        await you.tab_to("A-1002")
        await keyboard.press("Enter")
        await expect(you.button("Request a refund")).to_be_visible()
        await you.tab_to("Request a refund")
        await keyboard.press("Enter")
        await expect(you.dialog.get_by_label("Amount")).to_be_focused()
        await keyboard.type("800")
        await keyboard.press("Tab")
        await keyboard.type("Broken")
        await you.tab_to("Send")
        await keyboard.press("Enter")
        await expect(you.button("Team 1")).to_be_visible()

        for name in ("Team 1", "Approve $800.00"):
            await you.tab_to(name)
            await keyboard.press("Enter")
        await expect(you.approvals.locator(":focus")).to_contain_text("Approved by @Maria Lopez")
        await expect(you.button("Customer 1")).to_be_visible()
        overflowing = (
            "[...document.querySelectorAll('html, .scroll')].filter(e => e.scrollWidth > e.clientWidth).length"
        )
        assert await you.page.evaluate(overflowing) == 0


async def test_a_question_a_comment_and_a_lower_amount(you):
    await you.ask_refund("A-1002", "800")
    await you.fill_in("Ask customer", "Ask", Question="Which part broke?")
    await expect(you.support).to_contain_text("Which part broke?")
    await you.write("Only the steam wand")
    await expect(you.approvals).to_contain_text("Only the steam wand")
    await you.fill_in("Comment…", "Comment", Comment="A wand costs 150")
    await you.fill_in("Lower amount", "Approve this amount", amount="150")
    await expect(you.support).to_contain_text("$150.00 on order A-1002 is recorded")
    await expect(you.support).not_to_contain_text("A wand costs")


async def test_a_pause_a_withdrawal_a_deputy_and_the_digest(you):
    await you.button("/signoff away").click()
    await you.become("Admin")
    await you.button("/signoff pause").click()
    await you.ask_refund("A-1002", "20")
    await expect(you.approvals).to_contain_text("Automatic refunds are paused")
    await you.write("Please cancel my request")
    await expect(you.approvals).to_contain_text("Withdrawn")

    await you.button("/signoff resume").click()
    await expect(you.approvals).to_contain_text("It loosens the rules")
    await you.become("Staff")
    await you.button("Approve").click()
    await expect(you.approvals).to_contain_text("Approved by @Sam Patel (for @Maria Lopez)")
    await you.button("Skip a day").click()
    await expect(you.approvals).to_contain_text("Daily digest")


async def test_review_needs_no_model_and_the_other_workflows_say_that_they_do(you):
    for channel, suggestion in [("travel", "I need a hotel"), ("build", "A Python function")]:
        await you.send_in(channel, suggestion)
        await expect(you.support).to_contain_text("This workflow needs a model")

    await you.send_in("content", "Draft:")
    await you.fill_in("Reject", "Reject", Reason="No superlatives")
    await expect(you.support).to_contain_text("Send the next version here")
    await you.write("Draft: Our winter blend is back. It is good.")
    await expect(you.approvals).to_contain_text("+ It is good.")
    await you.button("Approve").click()
    await expect(you.approvals).to_contain_text("stage 2 of 2 · legal")
    await you.become("Director")
    await you.button("Approve").click()
    await you.page.get_by_label("Channel", exact=True).select_option(label="blog")
    await expect(you.support.locator(".messages")).to_contain_text("Our winter blend is back. It is good.")


async def test_travel_and_the_pipeline_with_a_model(closed_shop):
    model, keys = closed_shop.model, {k: v for k, v in closed_shop.environment.items() if k.startswith("OPENAI")}
    async with visiting(LAPTOP, **keys) as you:
        room = calls("book_hotel", city="Berlin", check_in="2030-03-04", check_out="2030-03-08")
        model.will(decides(intent="hotel", legs=0), says("Where, and when?"), room, says("Done"))
        await you.send_in("travel", "I need a hotel")
        await expect(you.support).to_contain_text("Where, and when?")
        await you.write("Berlin, 4 to 8 March")
        await you.button("Approve").click()
        await expect(you.support).to_contain_text("Hotel: Berlin, 2030-03-04 to 2030-03-08")

        model.will(
            says("Needs"), says("Design"), says("<b>code</b> " * 50), decides(report="Fine", passed=True), says("Enjoy")
        )
        await you.send_in("build", "A Python function")
        await expect(you.support).to_contain_text("5. delivery: done")
        await you.support.locator("summary").click()
        await expect(you.support.get_by_text("<b>code</b>")).to_be_visible()
