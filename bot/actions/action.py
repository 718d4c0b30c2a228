"""What every kind of action shares: it runs only with its approvals, and at most once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from bot.actions import results, unknown
from bot.approvals import lifecycle, records
from bot.approvals.request import Request
from bot.approvals.states import State
from bot.approvals.terms import Ruling, Terms
from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.orders import links
from bot.shops.billing import Billing
from bot.spending import budgets
from bot.spending.limits import Outflow
from bot.store import texts
from bot.store.database import Database, Tx
from bot.tools.own_tool import OwnTool
from graphs.refusal import Refusal

if TYPE_CHECKING:
    from bot.actions.refund.paying import Refunds

CONFIRMED = "The tool's answer was lost, but a person has confirmed that it was done."


class Amendment(NamedTuple):
    """A request as an approver would have it instead."""

    ending: State
    """Of the request that it replaces."""
    shown: str
    """What the approver did, to be followed by the new request's id."""
    terms: Terms
    written: Mapping[str, str]
    columns: Mapping[str, Any]


class Action(Request):
    """A request that can be carried out. A kind overrides `carry_out`, or `perform` if it has to wait for anything."""

    acts_outside: ClassVar[bool] = True
    """If so, a restored database can't tell whether it has been done since the copy."""

    def ruling(self, config: Config, requested: str, outflow: Outflow) -> Ruling | None:
        """Rule on the request again, under another config. Return None for one that a rehearsal leaves out."""
        return None

    def amendment(self, tx: Tx, config: Config, change: Decimal | dict[str, Any]) -> Amendment | Refusal:
        """Work out the request with a lower amount or other arguments."""
        return Refusal("no_amount" if isinstance(change, Decimal) else "no_edits")

    def benefits(self, tx: Tx, user: str) -> bool:
        """Tell whether the money would be this person's, even by a link made since it was asked for."""
        return super().benefits(tx, user) or bool(self.money and self.email and user in links.linked_to(tx, self.email))

    async def perform(self, effects: "Effects") -> None:
        await effects.db.run(self._perform, effects.live.current)

    def carry_out(self, tx: Tx, config: Config) -> None:
        """Carry out the action in this transaction, and end its request or mark it as pending."""
        lifecycle.end(tx, config, self, State.DONE)

    def confirm(self, tx: Tx, config: Config, by: str) -> None:
        results.succeed(tx, config, self, CONFIRMED, confirmed_by=by)

    def may_start(self, tx: Tx, config: Config) -> bool:
        """Tell whether to carry out the action now. If it may have run already, ask a person instead."""
        if self.state == State.RUNNING:
            unknown.report(tx, config, self, "it was cut short")
        if self.state not in (State.WAITING, State.CLEARED):
            return False
        records.require_approval(tx, self)
        return not (self.acts_outside and unknown.report_if_restored(tx, config, self))

    def _perform(self, tx: Tx, config: Config) -> None:
        if (action := records.get_as(tx, Action, self.id)).may_start(tx, config):  # it may have been withdrawn since
            action.carry_out(tx, config)


@dataclass(frozen=True)
class Effects:
    """The last step of a request's graph, and what an action may use in it."""

    db: Database
    live: LiveConfig
    refunds: "Refunds"
    tools: Callable[[], Mapping[str, OwnTool]]
    billing: Callable[[], Billing | None]

    async def perform(self, request_id: str) -> None:
        action = await self.db.read(records.get_as, Action, request_id)
        if action.money and self.live.current.budgets:
            await self.db.run(budgets.warn_of_low_ones, self.live.current, action)
        await action.perform(self)

    async def decline(self, request_id: str) -> None:
        await self.db.run(_decline, self.live.current, request_id)


def _decline(tx: Tx, config: Config, request_id: str) -> None:
    request = records.get(tx, request_id)
    if request.state != State.WAITING:
        return
    if records.approvals_of(tx, request_id)[-1].state == "rejected":
        lifecycle.end(tx, config, request, State.REJECTED, rejection=texts.about(tx, request_id).get("rejected", ""))
    else:
        results.expire(tx, config, request)
