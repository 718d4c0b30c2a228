"""An example of a team's own money tool, with a small graph that calls it, so that it can be played without a model."""

import re
import secrets
from decimal import Decimal

from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph

from graphs.sign_off import run_tool

AMOUNT = re.compile(r"(?<![\w#.,-])(?P<minus>-)?(?P<sign>[$€£])?(?P<number>\d{1,3}(?:,\d{3})+|\d+)(?P<cents>\.\d+)?")
CURRENCIES = {"$": "USD", "€": "EUR", "£": "GBP", None: "USD"}


def issue_credit(amount: Decimal, currency: str, reason: str) -> dict[str, str]:
    """Add store credit to the customer's account. This is an example, which moves no real money."""
    return {"reference": f"EXAMPLE-{secrets.token_hex(3).upper()}"}


def ask_for_credit(state: MessagesState) -> MessagesState:
    said = state["messages"][-1].text
    found = list(AMOUNT.finditer(said))
    if len(amounts := [one for one in found if one["sign"]] or found) != 1:
        return {"messages": [AIMessage("Name one amount and say why, such as “$20, because my kettle came late”.")]}
    minus, sign, number, cents = amounts[0].groups()
    amount = f"{minus or ''}{number.replace(',', '')}{cents or ''}"
    outcome = run_tool("issue_credit", {"amount": amount, "currency": CURRENCIES[sign], "reason": said[:200]})
    closing = "Is there anything else?" if outcome["state"] == "done" else "No credit was given."
    return {"messages": [AIMessage(outcome["result"] if outcome["state"] == "invalid" else closing)]}


graph = StateGraph(MessagesState).add_node(ask_for_credit).add_edge(START, "ask_for_credit")
