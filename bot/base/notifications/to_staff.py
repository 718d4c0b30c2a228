"""Notifications for approvers, admins, finance and the other staff. People are given by their Slack ids."""

from datetime import datetime, timedelta
from typing import Any

from bot.base.notifications import Notification
from bot.base.thread import Thread

People = list[str]
"""Users and groups."""
Changes = list[tuple[str, str | None, str | None]]
"""Settings, each with its old value and its new one."""


# A waiting request


class Reminder(Notification):
    whom: People
    escalates: bool
    due_at: datetime


class ClockRestarted(Notification):
    whom: People


class Escalation(Notification):
    whom: People
    amount: str | None
    waited: timedelta
    needed_later: People


class TooFewApprovers(Notification):
    """A notice that stages lack approvers. `stages` count from one, and are empty for a one-stage request."""

    admins: People
    stages: list[int]
    is_solved: bool


class Comment(Notification):
    kind: str
    person: str
    text: str


# What came of a request


class ChangeEnded(Notification):
    id: str
    state: str
    result: str
    changes: Changes
    rejection: str


class Failed(Notification):
    id: str
    subject: str
    requester: str
    text: str


class OutcomeUnknown(Notification):
    id: str
    subject: str
    requester: str
    tries: int
    why: str
    whom: People


class NotSettled(Notification):
    id: str
    whom: People


class Settled(Notification):
    id: str
    subject: str
    requester: str
    person: str
    finding: str


class StillPending(Notification):
    id: str
    subject: str
    admins: People


class ChangedTooLate(Notification):
    """A notice that a request's message changed too late. `text` is its new text, or empty if it was deleted."""

    id: str
    subject: str
    requester: str
    thread: Thread
    text: str


class DailyLimitReached(Notification):
    admins: People
    limit: str


class BudgetRunningLow(Notification):
    admins: People
    budget: str
    percent: int
    standing: str


# Finance


class Voided(Notification):
    id: str
    subject: str


class Exported(Notification):
    count: int


class RefundsToCheck(Notification):
    lines: list[str]


# Settings and absences


class SettingsChanged(Notification):
    changes: Changes
    by: str | None
    approved_by: People


class NoApproverLeft(Notification):
    """A notice that the config file and the removals made from Slack together leave no approver."""


class WentAway(Notification):
    person: str
    deputy: str
    until: datetime


class MadeDeputy(Notification):
    person: str
    until: datetime


class CameBack(Notification):
    person: str
    deputy: str


# Staff alerts, tickets and links


class Unclaimed(Notification):
    whom: People
    customer: str
    waited: timedelta


class LeftUnanswered(Notification):
    whom: People
    customer: str
    waited: timedelta


class AnotherTicket(Notification):
    whom: People
    ticket: str
    text: str


class TicketAssigned(Notification):
    person: str
    ticket: str
    customer: str
    thread: Thread
    text: str


class LinkRequested(Notification):
    """A card that asks the admins for a link. With no `text`, it is redrawn because its order gained an email."""

    admins: People
    customer: str
    thread: Thread
    order_id: str | None
    email: str | None
    linked: People
    old_email: str | None
    text: str


class Linked(Notification):
    admin: str
    customer: str
    email: str | None
    order_id: str | None


class NotLinked(Notification):
    admin: str
    customer: str


class Unlinked(Notification):
    admin: str
    customer: str


class Refused(Notification):
    """An explanation of why a click did nothing."""

    code: str
    values: dict[str, Any]


# Faults


class ModelDown(Notification):
    error: str


class WorkflowFailed(Notification):
    workflow: str
    thread: Thread
    cause: str


class SetAside(Notification):
    writer: str
    thread: Thread
    cause: str


class Undeliverable(Notification):
    channel: str
    error: str


class ChannelExposed(Notification):
    channel: str
    exposure: str


class ChannelPrivate(Notification):
    channel: str


class Restored(Notification):
    """A notice that the database has turned out to be an earlier copy."""


class CardLost(Notification):
    id: str


class NotRecovered(Notification):
    id: str
    amount: str
    order_id: str
