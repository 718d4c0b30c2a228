"""A chat-completions server on loopback that answers from a script."""

import inspect
import json
import re
import uuid

from aiohttp import web

ALTERNATING = re.compile(r"(system )?user( assistant( tool)+| assistant user)*")
USAGE = {"prompt_tokens": 90, "completion_tokens": 10, "total_tokens": 100}


def says(text):
    return {"content": text}


def routes(route, confidence=0.9, reason="It sounds so"):
    return calls("route", reason=reason, route=route, confidence=confidence)


def decides(**fields):
    """A structured answer, for travel or the pipeline."""
    return calls("Intent" if "intent" in fields else "Verdict", **fields)


def form_asked_for(request):
    """The fields of the structured answer that this request wants, if it wants one."""
    return request["tools"][0]["function"]["parameters"]["properties"] if "tool_choice" in request else None


def calls(tool, **arguments):
    return calls_raw(tool, json.dumps(arguments))


def calls_raw(tool, arguments):
    function = {"name": tool, "arguments": arguments}
    return {"content": None, "tool_calls": [{"id": uuid.uuid4().hex, "type": "function", "function": function}]}


def together(*answers):
    return {"content": None, "tool_calls": [call for answer in answers for call in answer["tool_calls"]]}


def refunds(order_id, amount, reason="It broke"):
    return calls("apply_refund", order_id=order_id, amount=amount, reason=reason)


def hands_to(agent, summary="The customer needs help"):
    return calls(f"transfer_to_{agent}", reason="It is their field", summary=summary)


def cut_off(text):
    return says(text) | {"finish_reason": "length"}


def refuses(why):
    return web.json_response({"error": {"message": why}}, status=400)


def passes_the_doctor(request):
    if form_asked_for(request):
        return routes("order")
    is_answered = request["messages"][-1]["role"] == "tool"
    return says("It has shipped.") if is_answered else calls("lookup_order", order_id="ORD-4821")


class ScriptedModel:
    """Each step is an answer, an HTTP status, a response, or a function of the request that gives one of those."""

    def __init__(self):
        self.script = []
        self.otherwise = None
        """The step to take once the script has run out. Without one, a further call is a complaint."""
        self.requests = []
        self.complaints = []
        self.call_ids = set()

    def serve(self, app):
        app.router.add_post("/v1/chat/completions", self._complete)

    def will(self, *steps):
        self.script += steps

    @property
    def system_prompt(self):
        return self.requests[-1]["messages"][0]["content"]

    def heard(self, role):
        """The contents with this role in the last request."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == role]

    async def _complete(self, request):
        body = await request.json()
        self.requests.append(body)
        asked = [call["id"] for message in body["messages"] for call in message.get("tool_calls", [])]
        if sorted(asked) != sorted(
            message["tool_call_id"] for message in body["messages"] if message["role"] == "tool"
        ):
            self.complaints.append("a tool call without its result")
        if not set(asked) <= self.call_ids:
            self.complaints.append("a tool call that the model never made")
        roles = " ".join(message["role"] for message in body["messages"])
        if not ALTERNATING.fullmatch(roles):
            self.complaints.append(f"roles that don't alternate: {roles}")

        step = self.script.pop(0) if self.script else self.otherwise
        if step is None:
            self.complaints.append(f"an unscripted call: {body['messages'][-1]}")
            step = 400
        step = step(body) if callable(step) else step
        step = await step if inspect.isawaitable(step) else step
        if isinstance(step, int):
            return web.json_response({"error": {"message": "no"}}, status=step, headers={"retry-after-ms": "1"})
        if isinstance(step, web.Response):
            return step
        self.call_ids.update(call.get("id") for call in step.get("tool_calls", ()))
        message = {"role": "assistant", **step}
        choice = {"index": 0, "finish_reason": message.pop("finish_reason", "stop"), "message": message}
        return web.json_response(
            {"id": "c", "object": "chat.completion", "model": body["model"], "choices": [choice], "usage": USAGE}
        )
