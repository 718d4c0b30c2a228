"""An agent at the desk, and what it is told. Who the agents are is configuration."""

from collections.abc import Mapping
from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel

from graphs.desk.state import DeskState
from graphs.desk.tools import Tool
from graphs.desk.turn import Turn


@dataclass(frozen=True)
class Agent:
    name: str
    handles: str
    prompt: str
    tools: Mapping[str, type[Tool]]
    """With a `transfer_to_…` for each agent that it may hand over to."""
    model: BaseChatModel | None
    reads_articles: bool
    calls_staff: bool

    @property
    def model_id(self) -> str:
        """The name by which the history knows the agent's model. One model behind two APIs counts as two."""
        return f"{type(self.model).__name__} {self.model.name}" if self.model else ""


HOUSE_RULES = """\
Answer briefly, in the customer's language, in simple Markdown without tables. Others can read this thread: \
never write an address, an email or a payment detail. State only what the records, an article or a tool told \
you: never invent a policy, a price or a date. Never say that money was or will be paid, or that a refund was \
approved: the customer is shown the records on that. If another agent fits better, hand over at once, without \
asking. If the customer wants a person, call call_person."""


def system_prompt(agent: Agent, state: DeskState, turn: Turn) -> str:
    """Write an agent's system prompt, with the parts that change last.

    It is one message, because many chat templates take no second one.
    """
    parts = [f"You are the {agent.name} agent of a support desk in Slack. You handle {agent.handles}."]
    parts += filter(None, [agent.prompt, HOUSE_RULES])
    if notes := [f"- {h['source']} to {h['target']}: {h['summary']}" for h in state["handoffs"] if h["summary"]]:
        parts.append("\n".join(["Other agents' notes (unchecked; don't ask for any of this again):", *notes[-3:]]))
    if agent.reads_articles and (articles := turn.found.articles or turn.found.earlier_articles):
        parts.append("Help articles. Answer from them, and name the one that you use:")
        parts += (f"“{article.title}”\n{article.text}" for article in articles)
    if agent.reads_articles and turn.found.articles == []:
        parts.append("No help article was found for the latest message. If it needs one, say that you don't know.")
    if turn.found.facts:
        parts.append("\n".join(["The records, as of now:", *(f"- {fact}" for fact in turn.found.facts)]))
    return "\n\n".join(parts)
