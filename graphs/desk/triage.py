"""Choosing the agent for a message. How is the router's business; this is what it is asked, and what follows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Protocol

from graphs.desk.intents import Guess, Intent
from graphs.desk.keywords import topics_in
from graphs.desk.state import DeskState, Handoff
from graphs.desk.turn import Briefing, Routed, Turn, Usage

HUMAN, COMPLAINT, GENERAL = "human", "complaint", "faq"


@dataclass(frozen=True)
class Situation:
    """What a routing rule may test. Only `text` and `keywords` are the customer's to choose."""

    text: str
    keywords: list[str]
    account: str
    tier: str
    orders: list[dict[str, str | float]]
    agent: str
    handoffs: list[str]
    answering: bool
    complaint: bool
    complaints: int

    @classmethod
    def of(cls, text: str, briefing: Briefing, state: DeskState) -> "Situation":
        earlier = [message["content"] for message in state.get("messages", [])[-2:-1]]
        keywords = topics_in(text)
        situation = cls(
            text=text,
            keywords=keywords,
            account=briefing.account,
            tier=briefing.tier,
            orders=briefing.named,
            agent=state.get("agent", ""),
            handoffs=[handoff["target"] for handoff in state.get("handoffs", [])],
            answering=any(message.endswith(("?", "？")) for message in earlier),
            complaint=False,
            complaints=briefing.earlier_complaints,
        )
        return situation.as_complaint() if COMPLAINT in keywords else situation

    def as_complaint(self) -> "Situation":
        return self if self.complaint else replace(self, complaint=True, complaints=self.complaints + 1)


class Decision(NamedTuple):
    route: str
    by: Literal["rule", "examples", "model", "unsure"]
    reason: str


class Router(Protocol):
    def by_rule(self, situation: Situation) -> Decision | None: ...

    async def by_meaning(self, text: str, usage: Usage) -> Decision:
        """Choose a route by what the text means. Raise TimeoutError if the router's model hangs."""

    async def intent_of(self, text: str, possible: Collection[Intent]) -> Guess | None:
        """Tell what a message wants, without a chat model. Return None if only key words can."""


async def decide(router: Router, situation: Situation, usage: Usage, by_rule_only: bool) -> Decision | None:
    """Choose a route by the rules, or else by meaning unless `by_rule_only` is set.

    Rules run on every message. If none fits, the active agent keeps the thread.
    """
    return router.by_rule(situation) or (None if by_rule_only else await router.by_meaning(situation.text, usage))


class Triage:
    """One turn's moves between agents."""

    def __init__(self, router: Router, situation: Situation, turn: Turn) -> None:
        self._router, self._situation, self._turn = router, situation, turn
        turn.found.complaint = situation.complaint

    def move(self, source: str, route: str, by: str, reason: str, summary: str = "") -> Handoff:
        if route == COMPLAINT and not self._turn.found.complaint:
            # The key words missed it, so the rules that count complaints haven't had their say.
            self._turn.found.complaint = True
            ruled = self._router.by_rule(self._situation.as_complaint())
            if ruled and ruled.route != COMPLAINT and ruled != self._router.by_rule(self._situation):
                route, by, reason = ruled
        self._turn.found.routed.append(Routed(route, by, reason))
        return Handoff(source=source or "triage", target=route, reason=reason, summary=summary)
