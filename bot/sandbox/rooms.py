"""The channels that a config names, with what the page says of each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from bot.config import names
from bot.config.desk import shipped
from bot.config.schema import Config
from bot.config.workflows import PIPELINE, REVIEW, SUPPORT, TRAVEL
from bot.sandbox.sample import COMPANY, COMPANYS_CHANNEL, COMPANYS_ORGANISATION, STORE_CREDIT

HOW_TO_SET_A_MODEL = "Set SIGNOFF_MODEL and its provider's key in .env, and start the sandbox again."
PRIVATE = {
    "approvals.channel": ("approvals", "You sign off what the bot asks for", "Cards arrive in this private channel."),
    "staff_channel": ("staff", "You're called when a person is needed", "Staff alerts arrive here."),
    "finance_channel": ("finance", "You pay the refunds", "Each refund that is recorded arrives here."),
}
"""By the config's key: a name, a heading and an introduction."""


@dataclass(frozen=True)
class Room:
    id: str
    name: str
    kind: Literal["desk", "workflow", "published", "private"]
    heading: str
    intro: str
    suggestions: tuple[str, ...] = ()
    """At the desk, these come after the customer's own."""
    prefix: str = ""
    """What a suggestion begins with, where only a mention is answered."""
    organisation: str | None = None
    """The company that it is shared with. Its people see no other channel."""


COMPANYS_ROOM = Room(
    COMPANYS_CHANNEL,
    "harbour-cafes",
    "desk",
    f"You work at {COMPANY}, a wholesale customer",
    "In this channel, Ivy and Raj share their orders and threads. Start a thread as one, and go on as the other.",
    organisation=COMPANYS_ORGANISATION,
)


def rooms_of(config: Config, has_model: bool) -> list[Room]:
    """Return the config's channels. Where several would have one name, the later ones are numbered."""
    rooms, uses = dict[str, Room](), Counter[str]()
    for room in _every_room(config, has_model):
        if room.id not in rooms:
            uses[room.name] += 1
            name = room.name if uses[room.name] == 1 else f"{room.name}-{uses[room.name]}"
            rooms[room.id] = replace(room, name=name)
            if room.id in config.mention_only:
                intro = f"{room.intro} Here, a new thread must mention @Signoff."
                rooms[room.id] = replace(room, name=name, intro=intro, prefix="@Signoff ")
    return list(rooms.values())


def _every_room(config: Config, has_model: bool) -> Iterator[Room]:
    for channel, workflow in config.channels.items():
        yield _desk(config, channel, has_model) if workflow == SUPPORT else _workflow(channel, workflow, has_model)
    for channel, key in sorted(config.private_channels.items(), key=lambda item: list(PRIVATE).index(item[1])):
        name, heading, intro = PRIVATE[key]
        yield Room(channel, name, "private", heading, intro)
    if config.review:
        intro = "A text appears here once every stage has approved it. Only Signoff posts here."
        yield Room(config.review.publish_to, "blog", "published", "What has been published", intro)


def _desk(config: Config, channel: str, has_model: bool) -> Room:
    own_agents = (agent for name, agent in config.agents.items() if name not in shipped()["agents"])
    examples = tuple(example for agent in own_agents for example in agent.examples[:1] if has_model)
    intro = "Send a suggested message, or write your own. Signoff answers in a thread."
    return Room(channel, "support", "desk", "You're a customer of a coffee shop", intro, examples)


def _workflow(channel: str, workflow: str, has_model: bool) -> Room:
    """Describe a workflow's channel. It suggests only what can work with the model that there is, or with none."""
    suggestions: tuple[str, ...]
    if workflow == TRAVEL:
        name, heading = "travel", "You're booking a trip"
        intro = "Each flight and hotel needs approval. In the sandbox, none is a real booking."
        suggestions = ("A round trip from Lisbon to Berlin, next Monday to Friday, with a hotel", "I need a hotel")
        if not has_model:
            intro, suggestions = f"{intro} With no model, you book by form.", ("I need a flight", "I need a hotel")
    elif workflow == STORE_CREDIT:
        name, heading = "credit", "You're asking for store credit"
        intro = "A tool of the shop's own gives it, within a budget. In the sandbox, no real money moves."
        suggestions = ("$200, because my roaster was down for a week", "$20, because my kettle came late")
    elif workflow == PIPELINE:
        name, heading = "build", "You're asking for a small program"
        intro = "AI agents, such as a developer and a tester, take turns to write what you ask for."
        suggestions = ("A Python function that turns grams of coffee into cups",)
        if not has_model:
            heading, intro, suggestions = "This channel needs a model", f"{intro} {HOW_TO_SET_A_MODEL}", ()
    elif workflow == REVIEW:
        name, heading = "content", "You're writing for the blog"
        intro = "Begin your text with “Draft:”. It is published once every stage has approved it."
        suggestions = ("Draft: Our winter blend is back. It is the best coffee in the world.",)
        suggestions += ("Write a short post about our winter sale",) if has_model else ()
    else:
        name, heading = names.short_name(workflow).replace("_", "-").lower(), "Your own graph answers here"
        intro, suggestions = f"Write anything to start {names.of_workflow(workflow)}. Its code really runs.", ()
    return Room(channel, name, "workflow", heading, intro, suggestions)
