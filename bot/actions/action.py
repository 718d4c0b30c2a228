"""What every kind of action shares: it runs only with its approvals, and at most once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from bot.actions import results, unknown
from bot.approvals import lifecycle, records
from bot.approvals.request import Request
from bot.approvals.states import State
from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.store import texts
from bot.store.database import Database, Tx
from bot.tools.own_tool import OwnTool

if TYPE_CHECKING:
    from bot.actions.refund.paying import Refunds

CONFIRMED = "The tool's answer was lost, but a person has confirmed that it was done."


class Action(Request):
    """A request that can be carried out. A kind overrides `carry_out`, or `perform` if it has to wait for anything."""

    acts_outside: ClassVar[bool] = True
    """If so, a restored database can't tell whether it has been done since the copy."""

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

    async def perform(self, request_id: str) -> None:
        action = await self.db.read(records.get_as, Action, request_id)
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
