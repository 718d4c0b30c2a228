"""Making up the people whom a config names, and customers with orders to suit it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count

from bot.base import money
from bot.base.people import is_group
from bot.config.schema import Config
from bot.sandbox import sample
from bot.sandbox.sample import Persona

NAMES = ("Priya Nair", "Tom Becker", "Lena Novak", "Omar Haddad", "Yuki Sato", "Nina Rossi", "Kofi Mensah", "Eva Lund")
SAMPLE_THRESHOLD = 500
ROLES_SHOWN = 2


class Cast:
    """The team. Each person keeps their name when the config is edited."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._unused = chain(NAMES, (f"Colleague{number} Doe" for number in count(len(NAMES) + 1)))

    def staff(self, config: Config) -> list[Persona]:
        """Return a persona for each user whom the config names, and for the members of each group."""
        of_the_sample = {persona.id: persona for persona in sample.STAFF}
        return [
            of_the_sample.get(user) or Persona(user, self._name(user), _title(roles), _commands(config, name))
            for name, roles in _roles(config).items()
            for user in users_in(config, name)
        ]

    def _name(self, user: str) -> str:
        if user not in self._names:
            self._names[user] = next(self._unused)
        return self._names[user]


def users_in(config: Config, name: str) -> list[str]:
    """Return a user, or else members for a group: two, or as many as a policy needs of it, each counting once."""
    if not is_group(name):
        return [name]
    needed = (sum(s.quorum for s in policy.stages if name in s.approvers) for policy in config.every_policy)
    return [f"U{name}M{number}" for number in range(1, max([2, *needed]) + 1)]


def customers(config: Config, personas: Sequence[Persona] = sample.CUSTOMERS) -> list[Persona]:
    """Return the sample's customers with amounts in the config's currency, raised to stay over its threshold."""
    factor = max(math.ceil((config.thresholds.get(config.currency) or 0) / SAMPLE_THRESHOLD), 1)
    amounts = {
        name: money.show(amount * factor, config.currency).removesuffix(".00")
        for name, amount in sample.AMOUNTS.items()
    }
    return [
        replace(
            persona,
            suggestions=tuple(text.format_map(amounts) for text in persona.suggestions),
            orders=tuple(o._replace(total=o.total * factor, currency=config.currency) for o in persona.orders),
        )
        for persona in personas
    ]


def _roles(config: Config) -> dict[str, list[str]]:
    """Return what each user and group does, with those who decide first."""
    held = [
        (config.approvals.approvers, "approver"),
        *((stage.approvers, stage.name or "approver") for policy in config.every_policy for stage in policy.stages),
        (config.admins, "admin"),
        (sorted(config.voters - config.stage_approvers - set(config.admins)), "escalation"),
        (config.finance, "finance"),
        ([name for name in config.staff if name not in config.deciders], "staff"),
    ]
    roles: dict[str, list[str]] = {}
    for names, role in held:
        for name in names:
            roles.setdefault(name, []).append(role)
    return roles


def _title(roles: list[str]) -> str:
    return ", ".join(list(dict.fromkeys(roles))[:ROLES_SHOWN]).capitalize()


def _commands(config: Config, name: str) -> tuple[str, ...]:
    if name in config.admins:
        return sample.ADMINS_COMMANDS
    if name in config.deciders:
        return sample.APPROVERS_COMMANDS
    return sample.STAFFS_COMMANDS if name in config.staff else ()
