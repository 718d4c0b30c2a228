"""A model that does the obvious thing with the tools that it is offered, for Signoff and the stock bot alike."""

import asyncio
import re

from tests.support.model import calls, decides, form_asked_for, hands_to, refunds, routes, says

AGENTS = {"complain": "complaint", "S-": "order", "": "tech"}
"""By the first of these that the customer's message holds."""


class Model:
    def __init__(self):
        self.seconds = 0
        self.text = "I have looked into it. Please write again if there is anything else that I can do for you."

    async def __call__(self, request):
        await asyncio.sleep(self.seconds)
        messages = request["messages"]
        place = max(place for place, message in enumerate(messages) if message["role"] == "user")
        said = messages[place]["content"]
        agent = next(agent for word, agent in AGENTS.items() if word in said)
        if fields := form_asked_for(request):
            if "route" in fields:
                return routes(agent)
            return decides(intent="flight", legs=1) if "intent" in fields else decides(report="Fine", passed=True)

        offered = {tool["function"]["name"] for tool in request.get("tools", ())}
        used = {call["function"]["name"] for message in messages[place:] for call in message.get("tool_calls", ())}
        for answer in (hands_to(agent), *_wanted(said, messages[0]["content"])):
            if answer["tool_calls"][0]["function"]["name"] in offered - used:
                return answer
        return says(self.text)


def _wanted(said, prompt):
    if refund := re.search(r"refund (\d+) on (S-\d+)", said):
        yield refunds(refund[2], int(refund[1]))
    elif (order := re.search(r"S-(\d+)", said)) and f"ZX-{order[1]}" not in prompt:
        yield calls("lookup_order", order_id=order[0])
    elif "complain" in said:
        yield calls("create_ticket", summary=said, priority="normal")
    elif "spare part" in said:
        yield calls("send_part", count=1)
    elif "fly" in said:
        yield calls("buy_airplane_ticket", route="LIS-BER")
