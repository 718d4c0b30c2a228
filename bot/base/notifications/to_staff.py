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
    account: str = ""


class NotSettled(Notification):
    id: str
    whom: People


class Settled(Notification):
    id: str
    subject: str
    requester: str
    person: str
    finding: str
    account: str = ""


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
    account: str = ""


class DailyLimitReached(Notification):
    admins: People
    limit: str


class BudgetRunningLow(Notification):
    admins: People
    budget: str
    percent: int
    standing: str
    requester: str = ""
    """Given only for a budget by account."""
    account: str = ""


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
    account: str = ""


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


# Accounts. Each is given by its name.


class Invited(Notification):
    """A card that asks the admins whose channel this is. `people` has whoever invited the bot, if Slack says."""

    admins: People
    channel: str
    people: People


class InvitationDecided(Notification):
    admin: str
    channel: str
    account: str
    """Empty if it wasn't linked."""


class AccountChanged(Notification):
    admin: str
    account: str
    details: dict[str, Any]
    gives_access: bool


class OrganisationUnclear(Notification):
    channels: list[str]


class ReplyDue(Notification):
    """A warning that a customer's time for a reply is running out, or that it has."""

    wait: int
    whom: People
    customer: str
    account: str
    thread: Thread
    deadline: datetime
    is_late: bool


class WaitDismissed(Notification):
    person: str


class Draft(Notification):
    """The card of an answer that waits for the staff. `ending` says what came of it, and `people` who chose that."""

    id: str
    customer: str
    account: str
    thread: Thread
    said: str
    draft: str
    ending: str
    people: People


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
