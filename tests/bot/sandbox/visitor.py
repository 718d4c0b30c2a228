"""Someone who uses the sandbox's page, in headless Chromium."""

import re
import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.process import demo

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 320, "height": 640}

BY_WORDS = {"HF_HOME": "no-models", "HF_HUB_OFFLINE": "1"}
"""Without the embedding model, a test is the same on every machine."""

needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="the sandbox's page is tested only with chromium on the PATH")
expect.set_options(timeout=20_000)


class Visitor:
    def __init__(self, page):
        self.page = page
        self.customer, self.team = page.locator("#customer .scroll"), page.locator("#team .scroll")
        self.suggestions = page.get_by_role("group", name="Suggested messages").get_by_role("button")
        self.dialog = page.get_by_role("dialog")

    def button(self, name):
        return self.page.get_by_role("button", name=name).last

    def box(self, name="Message"):
        return self.page.get_by_role("textbox", name=name)

    def step(self, title):
        return self.page.locator("#tour summary").filter(has_text=title)

    async def become(self, who):
        await self.page.get_by_role("radio", name=re.compile(rf"\b{who}\b")).check()

    async def open(self, tab, side="customer"):
        await self.page.locator(f"#{side}").get_by_role("tab", name=tab).click()

    async def write(self, text, box="Message"):
        await expect(self.dialog).to_be_hidden()  # until then, nothing behind it takes text
        await self.box(box).fill(text)
        await self.page.keyboard.press("Enter")

    async def start_thread(self, suggestion):
        threads = await self.customer.locator(".thread").count()
        await self.suggestions.filter(has_text=suggestion).click()
        await expect(self.customer.locator(".thread").nth(threads)).to_contain_text("Talk to a person")

    async def send_in(self, channel, suggestion):
        await self.open(channel)
        await self.suggestions.filter(has_text=suggestion).click()

    async def ask_refund(self, suggestion, amount, reason="It arrived broken"):
        await self.start_thread(suggestion)
        await self.fill_in("Request a refund", "Send", Amount=amount, Reason=reason)

    async def fill_in(self, button, submit, **fields):
        await self.button(button).click()
        for label, text in fields.items():
            await self.dialog.get_by_label(label).fill(text)
        await self.dialog.get_by_role("button", name=submit).click()

    async def tab_to(self, name, most_presses=60):
        for _ in range(most_presses):
            await self.page.keyboard.press("Tab")
            if await self.page.get_by_role("button", name=name).and_(self.page.locator(":focus")).count():
                return
        pytest.fail(f"Tab doesn't reach {name} in {most_presses} presses")


@asynccontextmanager
async def browsing(address, viewport):
    """Open the page, and fail at the end if it had an error or asked anywhere else for anything."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM)
        page = await browser.new_page(viewport=viewport, timezone_id="UTC")
        troubles = []
        page.on("pageerror", troubles.append)
        page.on("console", lambda line: line.type == "error" and troubles.append(line.text))
        page.on("request", lambda request: request.url.startswith(address) or troubles.append(request.url))
        await page.goto(address)
        await expect(page.locator("#tour li").first).to_be_visible()
        yield Visitor(page)
        await browser.close()
    assert troubles == []


@asynccontextmanager
async def visiting(viewport, *options, **environment):
    async with demo(*options, **BY_WORDS, **environment) as address, browsing(address, viewport) as visitor:
        yield visitor
