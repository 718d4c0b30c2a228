"""Each provider's own API on loopback, for LangChain's real integrations to call.

Every answer has reasoning with a signature, in the form in which that provider gives it.
"""

import json
from contextlib import asynccontextmanager

from aiohttp import web

REASONING, SIGNATURE = "This may be fraud.", "c2lnbmVk"


def responses(text, call):
    summary = [{"type": "summary_text", "text": REASONING}]
    thought = {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": SIGNATURE}
    said = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text, "annotations": []}],
    }
    if call:
        said = {
            "type": "function_call",
            "call_id": call["id"],
            "name": call["name"],
            "arguments": json.dumps(call["args"]),
        }
    head = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    return head | {"output": [thought, said | {"id": "item_1", "status": "completed"}]}


def anthropic(text, call):
    said = {"type": "text", "text": text}
    if call:
        said = {"type": "tool_use", "id": call["id"], "name": call["name"], "input": call["args"]}
    content = [{"type": "thinking", "thinking": REASONING, "signature": SIGNATURE}, said]
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": content}
    return head | {"stop_reason": "tool_use" if call else "end_turn", "usage": {"input_tokens": 1, "output_tokens": 1}}


def google(text, call):
    said = {"functionCall": {"name": call["name"], "args": call["args"]}} if call else {"text": text}
    parts = [{"text": REASONING, "thought": True}, said | {"thoughtSignature": SIGNATURE}]
    return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


def bedrock(text, call):
    said = (
        {"toolUse": {"toolUseId": call["id"], "name": call["name"], "input": call["args"]}} if call else {"text": text}
    )
    content = [{"reasoningContent": {"reasoningText": {"text": REASONING, "signature": SIGNATURE}}}, said]
    usage = {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}
    ending = {"stopReason": "tool_use" if call else "end_turn", "usage": usage, "metrics": {"latencyMs": 1}}
    return {"output": {"message": {"role": "assistant", "content": content}}, **ending}


def ollama(text, call):
    calls = [{"function": {"name": call["name"], "arguments": call["args"]}}] if call else []
    message = {"role": "assistant", "content": f"<think>{REASONING} {SIGNATURE}</think>{text}", "tool_calls": calls}
    return {"model": "m", "message": message, "done": True, "done_reason": "stop"}


def compatible(text, call):
    """With both Gemini's and DeepSeek's additions."""
    message = {"role": "assistant", "content": text, "reasoning_content": REASONING}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["args"])}
        signed = {"extra_content": {"google": {"thought_signature": SIGNATURE}}}
        message["tool_calls"] = [{"id": call["id"], "type": "function", "function": function, **signed}]
    return {"choices": [{"message": message, "finish_reason": "stop"}]}


PATHS = {
    "/v1/responses": responses,
    "/v1/messages": anthropic,
    "/v1beta/models/{model}:generateContent": google,
    "/model/{model}/converse": bedrock,
    "/api/chat": ollama,
    "/v1/chat/completions": compatible,
}


class Providers:
    """It takes the same steps as `ScriptedModel`."""

    def __init__(self):
        self.script, self.requests, self.apis, self.environment = [], [], set(), {}

    def will(self, *steps):
        self.script += steps

    def handler(self, api):
        async def handle(request):
            self.requests.append(await request.json())
            self.apis.add(api.__name__)
            if isinstance(step := self.script.pop(0), int):
                return web.json_response({"error": {"message": "no", "code": step}, "message": "no"}, status=step)
            calls = (call["function"] | {"id": call["id"]} for call in step.get("tool_calls", ()))
            call = next((call | {"args": json.loads(call["arguments"])} for call in calls), None)
            return web.json_response(api(step["content"] or "", call))

        return handle


@asynccontextmanager
async def open_providers():
    providers, app = Providers(), web.Application()
    app.add_routes(web.post(path, providers.handler(api)) for path, api in PATHS.items())
    server = web.AppRunner(app, shutdown_timeout=0.1)
    await server.setup()
    await web.TCPSite(server, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{server.addresses[0][1]}"
    providers.environment = {
        **{"OPENAI_BASE_URL": f"{url}/v1", "OLLAMA_HOST": url},
        **{"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "test"},
        **{"GOOGLE_GEMINI_BASE_URL": url, "GOOGLE_API_KEY": "test"},
        **{"AWS_ENDPOINT_URL": url, "AWS_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"},
        **{"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"},
    }
    try:
        yield providers
    finally:
        await server.cleanup()
