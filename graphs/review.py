"""Content review: a draft is published once every stage has approved it, and a rejection makes the next version.

    draft ──▶ submit (editor, then legal) ──▶ published
      ▲───────────rejected───┘

Each version is a request of its own, so it starts again from the first stage.
"""

import re
from typing import Any, Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from rapidfuzz.distance import Indel, Levenshtein

from graphs.answers import written
from graphs.sign_off import run_tool

PUBLISH = "publish"
PROMPT = "Write the post that the brief asks for."
RULES = "Answer with the post alone, in plain text without Markdown: your answer is published word for word."
OWN_TEXT = re.compile(r"\s*(?:draft|稿件)\s*[:：]\s*(\S.*)", re.IGNORECASE | re.DOTALL)
HAND_IN = "Send the next version here, beginning with “Draft:”."
NO_MODEL = "No model is set, so I can't write it. Send your own text here, beginning with “Draft:”."
SENTENCE_END = re.compile(r"(?<=[.!?]) (?=\S)|(?<=[。！？])(?=\S)|\n")


class Piece(MessagesState):
    brief: str
    """Empty while the writer writes it themselves."""
    version: int
    text: str
    previous: str
    feedback: list[str]
    stands: Literal["to draft", "with the writer", "closed"]
    thread_posts: dict[str, str]


def build_review(model: BaseChatModel | None, most_versions: int, prompt: str = PROMPT) -> StateGraph[Piece]:
    async def read(state: Piece) -> Command[Literal["draft", "submit"]]:
        said, stands = state["messages"][-1].text, state.get("stands")
        if stands == "closed":
            return _reply("This review is over. Start a new thread for another piece.")
        if text := version_in(said, state["text"] if stands == "with the writer" else ""):
            return Command(update={"brief": "", **_next_version(state, text)}, goto="submit")
        if stands == "with the writer":
            return _reply(HAND_IN)
        if model is None:
            return _reply(NO_MODEL)
        # If there is a brief already, the model failed on it, and the thread was told to write again.
        return Command(update={"brief": state.get("brief") or said, "stands": "to draft"}, goto="draft")

    async def draft(state: Piece) -> Command[Literal["submit"]]:
        if model is None:
            return _reply(NO_MODEL, stands="with the writer")
        parts = [f"{prompt} {RULES}"]
        if feedback := state.get("feedback"):
            parts += [f"Your last version:\n{state['text']}", "Revise it so that all of this is met:", *feedback]
        text = written(await model.ainvoke([SystemMessage("\n\n".join(parts)), HumanMessage(state["brief"])]))
        update = _next_version(state, text)
        return Command(update=update | {"thread_posts": {f"version {update['version']}": text}}, goto="submit")

    async def submit(state: Piece) -> Command[Literal["draft"]]:
        version, text = state["version"], state["text"]
        notes = {f"What changed since version {version - 1}": changes(state["previous"], text)} if version > 1 else {}
        outcome = run_tool(PUBLISH, {"text": text}, notes=notes, version=version)
        if outcome["state"] == "done":
            return _reply(f"Version {version} is published.", stands="closed")
        if outcome["state"] == "invalid":
            undone = {"version": version - 1, "text": state["previous"], "stands": "with the writer"}
            return _reply(f"{outcome['result']} {HAND_IN}", **undone)
        if outcome["state"] == "withdrawn":
            return _reply(f"Version {version} is withdrawn, so it won't be published.", stands="with the writer")
        if outcome["state"] == "failed":
            return _reply(f"Version {version} isn't published. {outcome['result']} {HAND_IN}", stands="with the writer")
        if version >= most_versions:
            return _reply(f"That was the last of {most_versions} versions, so nothing is published.", stands="closed")
        if outcome["state"] != "rejected" or not state["brief"]:
            return _reply(f"Version {version} got as far as {outcome['stage']}. {HAND_IN}", stands="with the writer")
        feedback = [*state.get("feedback", []), f"On version {version}, from {outcome['stage']}: {outcome['reason']}"]
        return Command(update={"feedback": feedback, "stands": "to draft"}, goto="draft")

    return StateGraph(Piece).add_node(read).add_node(draft).add_node(submit).add_edge(START, "read")


def version_in(said: str, previous: str) -> str | None:
    """Return the text, if a message is the writer's own version: it begins with “Draft:”, or is mostly the last one."""
    if own := OWN_TEXT.fullmatch(said):
        return own[1]
    return said if Indel.normalized_similarity(said.lower().split(), previous.lower().split()) >= 0.6 else None


def changes(old: str, new: str) -> str:
    """List the sentences that were removed (-) and added (+) between two versions."""
    before, after = SENTENCE_END.split(old), SENTENCE_END.split(new)
    lines = []
    # Not difflib, which takes minutes over a long text whose lines repeat.
    for change in Levenshtein.opcodes(before, after):
        if change.tag != "equal":
            lines += [f"- {sentence}" for sentence in before[change.src_start : change.src_end] if sentence]
            lines += [f"+ {sentence}" for sentence in after[change.dest_start : change.dest_end] if sentence]
    return "\n".join(lines) or ("Nothing." if old == new else "Only line breaks.")


def _next_version(state: Piece, text: str) -> dict[str, Any]:
    version = state.get("version", 0) + 1
    return {"version": version, "text": text, "previous": state.get("text", ""), "stands": "with the writer"}


def _reply(text: str, /, **update: Any) -> Command[Any]:
    return Command(update={"messages": [AIMessage(text)], **update})
