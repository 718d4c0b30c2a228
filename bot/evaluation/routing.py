"""Routing each row of a labelled file as the first message of a new customer."""

import asyncio
from pathlib import Path

from bot.base.errors import SignoffError
from bot.config.environment import Settings
from bot.config.schema import Config
from bot.desk.routing.examples import OFF_TOPIC
from bot.desk.routing.model import FAILED
from bot.desk.routing.router import Router
from bot.evaluation.labelled import read_labelled
from bot.evaluation.report import Progress, Report, share
from bot.knowledge.embeddings import Embedder
from bot.models.providers import open_models
from graphs.desk.triage import GENERAL, HUMAN, Decision, Situation
from graphs.desk.turn import Briefing, Usage

AT_ONCE = 4


def read_cases(path: Path, config: Config) -> list[tuple[str, str]]:
    routes = [*config.agents, HUMAN, OFF_TOPIC]
    rows = read_labelled(path, "route", "label")
    for line, _, route in rows:
        if route.lower() not in routes:
            raise SignoffError(f"{path}: line {line}: {route[:40]!r} isn't a route. There are: {', '.join(routes)}.")
    return [(text, route.lower()) for _, text, route in rows]


async def evaluate(settings: Settings, config: Config, cases: list[tuple[str, str]], progress: Progress) -> Report:
    usage, slots = Usage(), asyncio.Semaphore(AT_ONCE)
    async with open_models(settings) as models:
        router = Router(config, models.get(config.models, config.routing.model))
        if config.embeddings.model:
            router.use_embedder(Embedder(config.embeddings.model))

        async def route(text: str) -> Decision:
            async with slots:
                try:
                    situation = Situation.of(text, Briefing([], []), {})
                    return router.by_rule(situation) or await router.by_meaning(text, usage)
                except TimeoutError:
                    return Decision(GENERAL, "unsure", f"{FAILED} (it took too long)")
                finally:
                    progress()

        decisions = await asyncio.gather(*(route(text) for text, _ in cases))
    return _report([(text, label, decision) for (text, label), decision in zip(cases, decisions, strict=True)], usage)


def _report(results: list[tuple[str, str, Decision]], usage: Usage) -> Report:
    # The general agent is where an off-topic message belongs, when nothing else would take it.
    wrong = [(text, label, got) for text, label, got in results if got.route != label.replace(OFF_TOPIC, GENERAL)]
    on_topic = [(label, got) for _, label, got in results if label != OFF_TOPIC]
    off_topic = [got for _, label, got in results if label == OFF_TOPIC]
    figures = [f"Accuracy: {share(len(results) - len(wrong), len(results))}"]
    for steps in (["rule"], ["examples"], ["rule", "examples"], ["model"]):
        right = [got.route == label for label, got in on_topic if got.by in steps]
        accepted = sum(got.by in steps for got in off_topic)
        parts = [f"decided {share(len(right), len(on_topic))}", f"right {share(sum(right), len(right))}"]
        parts += [f"off-topic accepted {share(accepted, len(off_topic))}"] if off_topic else []
        figures.append(f"By {' or '.join(steps)}: {', '.join(parts)}")
    if failed := sum(got.reason.startswith(FAILED) for *_, got in results):
        figures.append(f"The model gave no route for {failed:,}. Run `signoff doctor`.")
    return Report(
        rows=[{"text": text, "route": got.route, "by": got.by} for text, _, got in results],
        misses=[f"{text[:100]} → {got.route} (by {got.by}: {got.reason}), not {label}" for text, label, got in wrong],
        figures=figures,
        usage=usage,
    )
