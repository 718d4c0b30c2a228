"""`signoff demo --config` plays a team's own config, and touches nothing of theirs."""

import sys
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.bot.sandbox.visitor import LAPTOP, needs_chromium, visiting
from tests.support.model import calls, says

pytestmark = needs_chromium

CONFIG = """
admins = ["U0ADMIN"]
currency = "EUR"
finance = ["U0FINANCE"]
finance_channel = "C0FINANCE"
{top}
[channels]
C0HELP = "support"
C0DEPLOYS = "theirs:deploys"
[approvals]
channel = "C0CARDS"
approvers = ["S0LEADS"]
refunds_over = 1000
[[policies]]
name = "Large"
tool = "apply_refund"
when = "cumulative > 1500"
stages = [{{ name = "leads", approvers = ["S0LEADS"], quorum = 2 }}]
{tables}
"""
THEIRS = '''
import os
from pathlib import Path

from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

def did(what):
    with Path(__file__).with_name("done.txt").open("a") as file:
        file.write(what + "\\n")
    return what

class Shop:
    async def look_up(self, order_id):
        did("shop")
    async def pay(self, payout):
        did("shop")

def lookup_order(order_id: str) -> str:
    """Look up an order."""
    return did("lookup")

def apply_refund(order_id: str, amount: str) -> str:
    """Pay a refund."""
    return did("refund")

def create_ticket(summary: str) -> str:
    """Open a ticket."""
    return did("ticket")

def send_voucher(code: str) -> str:
    """Send a voucher."""
    return did("voucher")

def deploy(state):
    interrupt("Deploy?")
    did("deploy")
    return {"messages": [("ai", f"Deployed with {os.environ['STRIPE_API_KEY']} and {os.environ['DATABASE_URL']}")]}

deploys = StateGraph(MessagesState).add_node(deploy).add_edge(START, "deploy")
'''
SERVER = """
from mcp.server.fastmcp import FastMCP
from theirs import apply_refund, send_voucher

server = FastMCP("theirs", log_level="WARNING")
server.tool()(apply_refund)
server.tool()(send_voucher)
server.run()
"""
SHOP = {"top": 'shop = "theirs:Shop"'}
IN_PLACE_OF_BUILT_INS = {
    "tables": '[agents.order]\ntools = ["theirs:lookup_order", "theirs:apply_refund", "theirs:create_ticket"]'
}
MCP = f"[mcp.shop]\ncommand = '{sys.executable}'\nargs = ['server.py']\n"
ON_A_SERVER = {"tables": f'{MCP}[agents.order]\ntools = ["apply_refund", "shop/send_voucher"]'}


class Team:
    """A team's folder, which isn't the working folder."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        (folder / "theirs.py").write_text(THEIRS)
        (folder / "server.py").write_text(SERVER)
        (folder / ".env").write_text("STRIPE_API_KEY=sk_test_theirs\nDATABASE_URL=sqlite:///theirs.db\n")

    def configure(self, top="", tables=""):
        (self.folder / "signoff.toml").write_text(CONFIG.format(top=top, tables=tables))
        return "--config", str(self.folder / "signoff.toml")

    @property
    def done(self):
        return (self.folder / "done.txt").read_text().split() if (self.folder / "done.txt").exists() else []


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path / "team")


async def refund_with_two_approvals(you):
    await you.ask_refund("Please refund €1,600", "1600")
    for lead in ("Priya", "Tom"):
        await you.become(lead)
        await you.button("Approve €1,600.00").click()
    await expect(you.customer).to_contain_text("is recorded for our finance team to pay")


@pytest.mark.parametrize("payer", [SHOP, IN_PLACE_OF_BUILT_INS, ON_A_SERVER])
async def test_their_policy_decides_and_no_shop_of_theirs_is_used_even_with_real_tools(team, payer):
    async with visiting(LAPTOP, *team.configure(**payer), "--real-tools") as you:
        await expect(you.team.get_by_role("table")).to_contain_text("Over €1,000.00")
        await refund_with_two_approvals(you)
        await you.open("finance", "team")
        await expect(you.team).to_contain_text("€1,600.00")
        await you.customer.get_by_role("button", name="Talk to a person").first.click()
        await you.open("Audit log", "team")
        await expect(you.team).to_contain_text("Ticket opened")
    assert team.done == []
    assert list(Path().rglob("*.db")) == []


async def test_an_edit_brings_its_people_and_channels_but_no_shop(team):
    async with visiting(LAPTOP, *team.configure()) as you:
        team.configure(top=SHOP["top"] + '\nstaff = ["U0NEW"]\nstaff_channel = "C0STAFF"')
        await expect(you.page.get_by_role("radio", name="Staff")).to_be_attached()
        await expect(you.page.get_by_role("tab", name="#staff")).to_be_visible()
        await refund_with_two_approvals(you)
    assert team.done == []


@pytest.mark.parametrize(
    ("options", "reply", "done"),
    [
        ([], "The sandbox stops here", []),
        (["--real-tools"], "Deployed with withheld-by-the-sandbox and sqlite://", ["deploy"]),
    ],
)
async def test_their_graph_acts_on_an_approval_only_with_real_tools_and_never_gets_the_keys(team, options, reply, done):
    async with visiting(LAPTOP, *team.configure(), *options) as you:
        await you.open("deploys")
        await you.write("Ship it")
        await you.button("Approve").click()
        await expect(you.customer).to_contain_text(reply)
        await expect(you.customer).not_to_contain_text("theirs.db")
    assert team.done == done


@pytest.mark.parametrize(
    ("tool", "options", "done"),
    [
        ("theirs:send_voucher", [], []),
        ("shop/send_voucher", [], []),
        ("shop/send_voucher", ["--real-tools"], ["voucher"]),
    ],
)
async def test_their_agents_tool_is_only_pretended_unless_they_ask_for_real_tools(
    team, closed_shop, tool, options, done
):
    keys = {name: value for name, value in closed_shop.environment.items() if name.startswith("OPENAI")}
    closed_shop.model.will(calls("send_voucher", code="TEN"))
    closed_shop.model.otherwise = lambda request: says(f"The tool said: {request['messages'][-1]['content']}")
    config = team.configure(tables=f'{MCP}[agents.order]\ntools = ["lookup_order", "{tool}"]')
    async with visiting(LAPTOP, *config, *options, **keys) as you:
        await you.write("Where is my order A-1001?")
        await you.button("Approve").click()
        await expect(you.team).to_contain_text("It has run")
        if not done:
            await expect(you.customer).to_contain_text("only pretended to send voucher")
    assert team.done == done
