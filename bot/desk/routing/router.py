"""The three steps, cheapest first."""

import asyncio
from collections.abc import Collection

import cel
from langchain_core.language_models import BaseChatModel

from bot.config.desk import Rule, shipped
from bot.config.schema import Config
from bot.desk.routing.examples import NearestExamples, shipped_examples
from bot.desk.routing.intents import Intents
from bot.desk.routing.model import ModelRouter
from bot.knowledge.embeddings import Embedder
from graphs.desk.intents import Guess, Intent
from graphs.desk.triage import GENERAL, HUMAN, Decision, Situation
from graphs.desk.turn import Usage


class Router:
    def __init__(self, config: Config, model: BaseChatModel | None) -> None:
        # Nothing that a customer writes can bring them to an agent that only a rule reaches.
        self._agents = {name: agent for name, agent in config.agents.items() if not agent.by_rule_only}
        routes = {name: agent.handles for name, agent in self._agents.items()} | {HUMAN: "asking for a person"}
        self._model = model and ModelRouter(model, routes, config.limits.model_timeout.total_seconds())
        self._examples: NearestExamples | None = None
        self._intents: Intents | None = None
        self._closed = config.agents.keys() - self._agents.keys()
        self.use_rules(config.routing.rules)

    def use_rules(self, teams: Collection[Rule]) -> None:
        replaced = {rule.name for rule in teams}
        ours = (Rule(**rule) for rule in shipped()["routing"]["rules"] if rule["name"] not in replaced)
        self._rules = sorted([*teams, *ours], key=lambda rule: -rule.priority)

    def use_embedder(self, embedder: Embedder) -> None:
        """Embed the routes' examples, so that messages can be routed by them. This takes seconds."""
        examples = {route: texts for route, texts in shipped_examples().items() if route not in self._closed}
        for name, agent in self._agents.items():
            if agent.examples:
                examples[name] = [*examples.get(name, ()), *agent.examples]
        self._examples, self._intents = NearestExamples(embedder, examples), Intents(embedder)

    async def intent_of(self, text: str, possible: Collection[Intent]) -> Guess | None:
        return await asyncio.to_thread(self._intents.read, text, possible) if self._intents else None

    def by_rule(self, situation: Situation) -> Decision | None:
        values = cel.Context(vars(situation))
        rule = next((rule for rule in self._rules if rule.matches(values)), None)
        return Decision(rule.agent, "rule", rule.name) if rule else None

    async def by_meaning(self, text: str, usage: Usage) -> Decision:
        if self._examples and (nearest := await asyncio.to_thread(self._examples.route, text)):
            route, reason = nearest
            return Decision(route, "examples", reason)
        if self._model:
            return await self._model.route(text, usage)
        return Decision(GENERAL, "unsure", "there is no model to ask")
