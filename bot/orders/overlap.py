"""A shop gives one figure for what is refunded on an order, and that may or may not count Signoff's own refunds."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, combinations

from sqlalchemy import update

from bot.approvals.states import MAY_HAVE_GONE_OUT
from bot.base.notifications import to_staff
from bot.orders.ledger import IN_FIGURE, Balance, InShopFigure, Refund
from bot.store import audit, outbox
from bot.store.database import Tx
from bot.store.tables import orders, requests

MOST_COMBINED = 12
DOUBTS_PER_MESSAGE = 20


def explain(
    outside: Decimal, figure: Decimal, refunds: Sequence[Refund], source: str | None
) -> tuple[Decimal, dict[str, InShopFigure]]:
    """Work out from the shop's new figure what was refunded outside Signoff, and which of our refunds it counts.

    `outside` is what was known of that before.
    A rise that is exactly some of our refunds is taken to be them. Any other is taken to be the shop's own.
    """
    rest = figure - sum(refund.amount for refund in refunds if refund.in_shop_figure in IN_FIGURE)
    if rest <= outside:
        return outside, {}
    unseen = [r for r in refunds if r.state in MAY_HAVE_GONE_OUT and r.in_shop_figure not in IN_FIGURE]
    latest = sorted(unseen[-MOST_COMBINED:], key=lambda refund: refund.is_owed)  # one that is paid is likelier
    for some in chain([unseen], *(combinations(latest, count) for count in range(1, len(latest) + 1))):
        if sum(refund.amount for refund in some) == rest - outside:
            return outside, {r.id: "confirmed" if r.paid_via == source else "matched" for r in some}
    return rest, {refund.id: "doubtful" for refund in unseen if refund.amount <= rest}


def record(tx: Tx, refund_id: str, finding: InShopFigure | None, by: str | None) -> None:
    tx.run(update(requests).where(requests.c.id == refund_id), in_shop_figure=finding)
    audit.record(tx, "reconciled", by, refund=refund_id, finding=finding or "separate")


def settle(tx: Tx, balance: Balance, refund: Refund, is_included: bool, by: str | None) -> bool:
    """Record whether the shop's figure includes a refund. Return False if the figure is too small for that."""
    was_included = refund.in_shop_figure in IN_FIGURE
    if (outside := balance.order.refunded_by_shop + refund.amount * (was_included - is_included)) < 0:
        return False
    tx.run(update(orders).where(orders.c.order_id == refund.order_id), refunded_by_shop=outside)
    record(tx, refund.id, "confirmed" if is_included else None, by)
    return True


def doubts(balance: Balance, findings: Mapping[str, InShopFigure]) -> Iterator[str]:
    for refund in balance.refunds:
        what = f"{refund.id} ({refund.shown_amount} on order {refund.order_id})"
        if findings.get(refund.id) == "doubtful":
            yield f"{what}: the shop's figure for refunds may include it. Until someone says so, both count."
        elif refund.is_owed and (refund.id in findings or balance.is_overdrawn):
            yield f"{what}: {balance.why_held(refund)}"


def tell_team(tx: Tx, lines: Sequence[str]) -> None:
    for start in range(0, len(lines), DOUBTS_PER_MESSAGE):
        outbox.post_to_approvers(tx, to_staff.RefundsToCheck(list(lines[start : start + DOUBTS_PER_MESSAGE])))
