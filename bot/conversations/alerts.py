"""Staff alerts and takeovers. A thread has at most one alert going on, and each alert has one card.

    open ──take over──▶ taken ──30 minutes unanswered──▶ neglected
      └─let the bot go on─▶ closed ◀─hand back─┴──────────────┘

While it is open or neglected it climbs the ladder, and never expires.
While it is taken or neglected the desk is silent.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import bindparam, insert, select, text, union_all, update

from bot.base.notifications import to_staff
from bot.base.thread import Thread
from bot.config.schema import Config
from bot.conversations import tickets, waits
from bot.store import audit, outbox
from bot.store.database import Tx
from bot.store.tables import staff_alerts
from bot.store.tables import waits as waits_table
from graphs.desk.turn import Priority

UNANSWERED_AFTER = timedelta(minutes=30)


@dataclass(frozen=True)
class StaffAlert:
    id: int
    thread: Thread
    customer: str
    ticket: str | None
    trail: list[str]
    state: Literal["open", "taken", "neglected", "closed"]
    staff: str | None
    """Who has the thread, or who closed the alert."""
    card_channel: str | None
    card_ts: str | None
    created_at: datetime
    rungs_climbed: int
    due_at: datetime | None

    @property
    def silences_desk(self) -> bool:
        return self.state in ("taken", "neglected")


_ADD = insert(staff_alerts).values(rungs_climbed=0).returning(staff_alerts.c.id)
_GET = select(staff_alerts).where(staff_alerts.c.id == bindparam("id"))
_GOING_ON = select(staff_alerts).where(staff_alerts.c.thread == bindparam("thread"), text("state <> 'closed'"))
_TAKEN_BETWEEN = select(staff_alerts.c.thread).where(
    staff_alerts.c.thread.between(bindparam("first"), bindparam("last")),
    staff_alerts.c.state.in_(["taken", "neglected"]),
)
_SILENCING = union_all(
    _GOING_ON.with_only_columns(staff_alerts.c.id).where(staff_alerts.c.state != "open"),
    select(waits_table.c.id).where(
        waits_table.c.thread == bindparam("thread"), waits_table.c.ended_at.is_(None), waits_table.c.is_addressed
    ),
)
_CHANGE = update(staff_alerts).where(staff_alerts.c.id == bindparam("alert"))
_DUE = select(staff_alerts.c.id).where(staff_alerts.c.due_at <= bindparam("now")).limit(bindparam("most"))


def get(tx: Tx, alert_id: int) -> StaffAlert:
    return tx.all(StaffAlert, _GET, id=alert_id)[0]


def going_on(tx: Tx, thread: Thread) -> StaffAlert | None:
    return tx.first(StaffAlert, _GOING_ON, thread=thread)


def is_taken_over(tx: Tx, thread: Thread) -> bool:
    """Tell whether the desk is to be silent: a person has the thread, or the customer has written to one."""
    return bool(tx.rows(_SILENCING, thread=thread))


def taken_over_in(tx: Tx, channel: str) -> Thread | None:
    # A thread's key is its channel, a colon and a ts, and ";" is the character after ":".
    found: Thread | None = tx.value(_TAKEN_BETWEEN, first=f"{channel}:", last=f"{channel};")
    return found


def due(tx: Tx, most: int) -> list[int]:
    return tx.column(_DUE, now=tx.now, most=most)


def change(tx: Tx, /, alert: StaffAlert, **columns: Any) -> None:
    tx.run(_CHANGE, alert=alert.id, **columns)
    if "state" in columns or "ticket" in columns:
        outbox.draw_alert(tx, alert.id)


def open_ticket(
    tx: Tx,
    config: Config,
    thread: Thread,
    customer: str,
    summary: str,
    priority: Priority,
    trail: Sequence[str] = (),
    forwards: bool = True,
) -> str:
    """Open a ticket and return its id. A high or urgent one also alerts the staff."""
    ticket = tickets.add(tx, thread, customer, summary, priority, forwards)
    waits.start(tx, config, thread, customer)
    if priority in ("high", "urgent"):
        if alert := going_on(tx, thread):
            whom = [alert.staff] if alert.staff else config.first_alerted
            outbox.reply_to_alert(tx, alert.id, to_staff.AnotherTicket(list(whom), ticket, summary))
            if alert.ticket is None:
                change(tx, alert, ticket=ticket)
        else:
            due_at = config.ladder.due_at(tx.now)
            _start(tx, thread, customer, state="open", ticket=ticket, trail=list(trail), due_at=due_at)
    return ticket


def take_over(tx: Tx, config: Config, thread: Thread, customer: str, staff: str, answered: bool) -> None:
    """Start or renew a takeover. `answered` is whether the customer seems to have had their answer."""
    due_at = None if answered else config.hours.after(tx.now, UNANSWERED_AFTER)
    alert = going_on(tx, thread)
    if alert and alert.state == "taken":
        change(tx, alert, due_at=due_at)
        return
    if alert is None:
        _start(tx, thread, customer, state="taken", staff=staff, trail=[], due_at=due_at)
    else:
        change(tx, alert, state="taken", staff=staff, rungs_climbed=0, due_at=due_at)
        if alert.ticket and (ticket := tickets.find(tx, alert.ticket)) and ticket.status == "open":
            tickets.assign(tx, staff, ticket, staff)
    audit.record(tx, "taken_over", staff, thread=str(thread))


def customer_waits(tx: Tx, config: Config, alert: StaffAlert) -> None:
    """Give whoever has a thread the usual time to answer, where no other time is set for a reply."""
    if alert.state == "taken" and alert.due_at is None:
        change(tx, alert, due_at=config.hours.after(tx.now, UNANSWERED_AFTER))


def start_climbing(tx: Tx, config: Config, thread: Thread, customer: str) -> int:
    """Put a thread whose reply is overdue on the ladder, unless it is on it, and return its alert's id."""
    due_at = config.ladder.due_at(tx.now)
    if (alert := going_on(tx, thread)) is None:
        return _start(tx, thread, customer, state="open", trail=[], due_at=due_at)
    if alert.state == "taken":
        change(tx, alert, state="neglected", rungs_climbed=0, due_at=due_at)
    return alert.id


def stand_down(tx: Tx, thread: Thread, staff: str) -> None:
    """Stop the climbing that only an overdue reply caused, now that nobody waits for one."""
    if (alert := going_on(tx, thread)) and alert.silences_desk:
        change(tx, alert, state="taken", due_at=None)
    elif alert and alert.ticket is None:
        change(tx, alert, state="closed", staff=staff, due_at=None)


def close(tx: Tx, config: Config, alert: StaffAlert, staff: str) -> None:
    change(tx, alert, state="closed", staff=staff, due_at=None)
    waits.end(tx, config, alert.thread)
    audit.record(tx, "handed_back" if alert.silences_desk else "call_dismissed", staff, thread=str(alert.thread))


def enforce(tx: Tx, config: Config, alert_id: int) -> None:
    """Take a staff alert's next step up the ladder, if that is due."""
    alert, ladder = get(tx, alert_id), config.ladder
    if alert.due_at is None or alert.due_at > tx.now:
        return
    if alert.state == "taken":
        change(tx, alert, state="neglected", rungs_climbed=0, due_at=ladder.due_at(tx.now))
        whom = [alert.staff or "", *config.first_alerted]
        outbox.reply_to_alert(tx, alert.id, to_staff.LeftUnanswered(whom, alert.customer, UNANSWERED_AFTER))
    elif rung := ladder.next_rung(alert.rungs_climbed):  # the config may have lost some since
        climbed = alert.rungs_climbed + 1
        change(tx, alert, rungs_climbed=climbed, due_at=ladder.due_at(tx.now, climbed, waited=rung.after))
        outbox.reply_to_alert(tx, alert.id, to_staff.Unclaimed(list(rung.to), alert.customer, rung.after))
    else:
        change(tx, alert, due_at=None)
        return
    audit.record(tx, "call_escalated", None, thread=str(alert.thread))


def _start(tx: Tx, thread: Thread, customer: str, **columns: Any) -> int:
    alert_id: int = tx.value(_ADD, thread=thread, customer=customer, created_at=tx.now, **columns)
    outbox.draw_alert(tx, alert_id)
    return alert_id
