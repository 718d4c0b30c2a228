"""A relay: each stage works from the ones before it, and a failed test goes back with its report.

    analyst ──▶ architect ──▶ developer ──▶ tester ──▶ delivery
                                  ▲───failed───┘

No stage has a tool, so nothing that a model writes is ever run.
"""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from pydantic import BaseModel, Field

from graphs.answers import Structured, written

MOST_SENT_BACK = 3
SHORT_RESULT = 200
"""A longer one isn't shown in the log, but as a file."""
SHORT_DELIVERY = 3000


class Role(TypedDict):
    name: str
    prompt: str
    sends_back_to: NotRequired[str]
    """Makes it a test."""


STAGES = (
    Role(name="analyst", prompt="Turn the brief into numbered requirements that can each be checked."),
    Role(name="architect", prompt="Design the simplest program that meets the requirements: its parts and their data."),
    Role(name="developer", prompt="Write the whole program from the design. Mend all that any test report finds."),
    Role(
        name="tester",
        prompt="Read the code against the requirements. You can't run it, so never say that you did.",
        sends_back_to="developer",
    ),
    Role(name="delivery", prompt="Tell whoever wrote the brief what was built, how to use it and what it lacks."),
)


class Verdict(BaseModel):
    """The result of a test."""

    report: str = Field(description="What was checked, and each fault with its place")
    passed: bool


class Result(TypedDict):
    stage: str
    text: str
    passed: bool | None


class Relay(MessagesState):
    stages: list[Role]
    """As they were at the start, so that an edit of the config can't derail a relay that is under way."""
    place: int
    results: list[Result]
    thread_posts: dict[str, str]
    thread_files: dict[str, str]


def build_pipeline(model: BaseChatModel, stages: Sequence[Role] = STAGES) -> StateGraph[Relay]:
    tester = Structured(model, Verdict)

    async def begin(state: Relay) -> Command[Literal["work"]]:
        if "stages" not in state:
            return Command(update={"stages": list(stages), **_progress(stages, 0, [])}, goto="work")
        if state["place"] < len(state["stages"]):  # a stage raised, and the thread was told to write again
            return Command(goto="work")
        return Command(update={"messages": [AIMessage("This one is finished. Start a new thread for another brief.")]})

    async def work(state: Relay) -> Command[Literal["work", "hand_over"]]:
        stages, stage = state["stages"], state["stages"][state["place"]]
        prompt = [SystemMessage(_instructions(stage, state["results"])), HumanMessage(state["messages"][0].text)]
        if "sends_back_to" in stage:
            verdict = Verdict.model_validate((await tester.ask(prompt))[0])
            result = Result(stage=stage["name"], text=verdict.report, passed=verdict.passed)
        else:
            text = written(await model.ainvoke(prompt), may_be_code=True)
            result = Result(stage=stage["name"], text=text, passed=None)
        results = [*state["results"], result]
        place = _next_place(stages, state["place"], results)
        return Command(update=_progress(stages, place, results), goto="work" if place < len(stages) else "hand_over")

    async def hand_over(state: Relay) -> dict[str, Any]:
        last = state["results"][-1]
        text = last["text"] if len(last["text"]) <= SHORT_DELIVERY else f"The {last['stage']} file has the rest."
        return {"messages": [AIMessage("\n\n".join(filter(None, [_verdict(state["results"]), text])))]}

    return StateGraph(Relay).add_node(begin).add_node(work).add_node(hand_over).add_edge(START, "begin")


def _failures(results: Sequence[Result]) -> int:
    return sum(result["passed"] is False for result in results)


def _next_place(stages: Sequence[Role], place: int, results: Sequence[Result]) -> int:
    if results[-1]["passed"] is not False:
        return place + 1
    if _failures(results) <= MOST_SENT_BACK:
        return [stage["name"] for stage in stages].index(stages[place]["sends_back_to"])
    return max(len(stages) - 1, place + 1)


def _verdict(results: Sequence[Result]) -> str:
    """Say whether the work passed its test. Code writes this, so that no delivery can gloss over a failure."""
    if _failures(results) > MOST_SENT_BACK:
        return f"This failed: it was sent back {MOST_SENT_BACK} times, and still didn't pass its test."
    return "It passed its test, in which it was read but never run." if any(r["passed"] for r in results) else ""


def _instructions(stage: Role, results: Sequence[Result]) -> str:
    latest = {result["stage"]: result["text"] for result in results}
    parts = [f"You are the {stage['name']} stage of a relay that works on the user's brief. {stage['prompt']}"]
    parts += [f"From the {name} stage:\n{text}" for name, text in latest.items()]
    return "\n\n".join([*parts, _verdict(results)] if _failures(results) > MOST_SENT_BACK else parts)


def _progress(stages: Sequence[Role], place: int, results: list[Result]) -> dict[str, Any]:
    """Return the state's update for the results so far, with a log of them and a file for each long one.

    Signoff shows `thread_posts` and `thread_files` in the thread, and edits a post whose text changes.
    """
    lines, files = [], {}
    for number, result in enumerate(results, 1):
        text, ending = result["text"], {None: "done", True: "passed", False: "failed"}[result["passed"]]
        if len(text) > SHORT_RESULT:
            name = f"{number}-{result['stage']}.md"
            files[name], text = text, f"See {name}"
        lines.append(f"{number}. {result['stage']}: {ending}. {text}")
    if place < len(stages):
        lines.append(f"{len(results) + 1}. {stages[place]['name']}: …")
    return {"place": place, "results": results, "thread_posts": {"log": "\n".join(lines)}, "thread_files": files}
