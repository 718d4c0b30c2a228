"""Crediting an account's balance at Stripe, which comes off its next invoices."""

import asyncio
from dataclasses import dataclass

from bot.accounts import accounts
from bot.actions import results, unknown
from bot.actions.action import Effects
from bot.actions.call import Call, CallTerms
from bot.approvals import lifecycle, records
from bot.approvals.states import UNENDED, State
from bot.base import causes
from bot.config.schema import Config
from bot.shops.billing import Billing
from bot.shops.interface import Payment
from bot.shops.shops import STRIPE
from bot.store.backend import Unavailable
from bot.store.database import Tx
from bot.tools.own_tool import NotDone


class CreditTerms(CallTerms, frozen=True):
    stripe_customer: str | None = None
    """None if it was recovered from Slack after a restore."""


@dataclass(frozen=True)
class BalanceCredit(Call):
    terms: CreditTerms

    kind = "balance_credit"
    terms_type = CreditTerms

    @property
    def subject(self) -> str:
        return f"{self.shown_amount} to the balance of {self.terms.account or 'an account'}"

    @property
    def title(self) -> str:
        return f"Credit {self.subject}"

    @property
    def when_done(self) -> str:
        return f"It is credited{f' ({self.reference})' if self.reference else ''}."

    async def perform(self, effects: Effects) -> None:
        """Credit the balance, or find what came of an earlier try. If this raises, it is run again after a pause."""
        db, config, billing = effects.db, effects.live.current, effects.billing()
        if self.state not in UNENDED:
            return
        try:
            if not (billing and self.terms.stripe_customer):
                raise NotDone("STRIPE_API_KEY isn't set" if self.terms.stripe_customer else "its customer isn't known")
            async with asyncio.timeout(config.limits.tool_timeout.total_seconds()):
                payment = await self._credit(effects, billing, self.terms.stripe_customer)
        except NotDone as obstacle:
            await db.run(_obstructed, config, self.id, str(obstacle))
        except Unavailable:
            raise
        except Exception as error:
            if not await db.run(unknown.gives_up, config, self.id, causes.in_words(type(error).__name__)):
                raise
        else:
            if payment:
                await db.run(_came_of_it, config, self.id, payment)

    async def _credit(self, effects: Effects, billing: Billing, customer: str) -> Payment | None:
        """Return what came of the credit, or None if it has been withdrawn."""
        assert self.money
        # Even before a first try, since a database restored from a backup may not know that it has been made.
        if found := await billing.trace_credit(customer, self.id):
            return found
        return await billing.credit(customer, self.id, self.money) if await effects.db.run(_start, self.id) else None


def _start(tx: Tx, request_id: str) -> bool:
    request = records.get_as(tx, BalanceCredit, request_id)
    if request.state in UNENDED and accounts.billed_as(tx, None, request.terms.stripe_customer) != request.account:
        raise NotDone("that Stripe customer is no longer the account's")
    return _mark_running(tx, request)


def _mark_running(tx: Tx, request: BalanceCredit) -> bool:
    if request.state in (State.WAITING, State.CLEARED):
        records.require_approval(tx, request)
        lifecycle.start(tx, request, paid_via=STRIPE)
    return request.state in UNENDED


def _obstructed(tx: Tx, config: Config, request_id: str, obstacle: str) -> None:
    request = records.get(tx, request_id)
    if request.state == State.RUNNING:
        unknown.report(tx, config, request, "an earlier try was cut short, and it can't be made again", obstacle)
    elif request.state in UNENDED:
        results.fail(tx, config, request, "it was not credited", obstacle)


def _came_of_it(tx: Tx, config: Config, request_id: str, payment: Payment) -> None:
    if not _mark_running(tx, request := records.get_as(tx, BalanceCredit, request_id)):
        return
    if payment.state == "failed":
        results.fail(tx, config, request, "the credit failed", payment.reason)
    else:
        results.succeed(tx, config, request, "The balance has been credited.", reference=payment.reference)
