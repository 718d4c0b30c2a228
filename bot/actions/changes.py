"""Changing the config. Each change is audited and announced, and one from Slack that loosens is a request first."""

from collections.abc import Collection, Mapping, Sequence

from bot.approvals import lifecycle, policies, records, submitting
from bot.approvals.records import Request
from bot.approvals.states import State
from bot.base.notifications import to_staff
from bot.config import keys, live
from bot.config.approvals import CHANGE_CONFIG
from bot.config.keys import Change
from bot.config.schema import Config
from bot.store import audit, bookmarks, outbox
from bot.store.database import Review, Tx

CHANGES_PER_MESSAGE = 12


def between(tx: Tx, wanted: Mapping[str, object]) -> list[Change]:
    """What it would take for these keys to have these values."""
    now = {key: setting.value for key, setting in live.settings(tx).items()}
    changes = (Change(key, now.get(key), keys.as_text(value)) for key, value in wanted.items())
    return [change for change in changes if change.old != change.new]


def take_in_file(tx: Tx, file: Config) -> None:
    """Whoever can edit the file runs the bot, so its changes need nobody's approval."""
    changes = live.take_in_file(tx, file)
    _record(tx, file, changes, None, ())
    # To refuse such a file would keep in office whoever it takes out.
    if any(change.key in (keys.APPROVERS, keys.BARRED) for change in changes) and live.has_no_approver(
        {key: setting.value for key, setting in live.settings(tx).items()}
    ):
        outbox.post(tx, file.approvals.channel, to_staff.NoApproverLeft())
    bookmarks.keep_for(tx, file.channels)


def make(tx: Tx, config: Config, changes: Sequence[Change], admin: str, approved_by: Sequence[str] = ()) -> None:
    stored = live.settings(tx)
    for key, _, new in changes:
        assert new is not None
        in_file = stored[key].in_file if key in stored else None
        live.store(tx, live.Setting(key, new, in_file, admin, list(approved_by), tx.now))
    _record(tx, config, changes, admin, approved_by)
    tx.work.append(Review())


def request(tx: Tx, config: Config, changes: Sequence[Change], admin: str, interested: Collection[str]) -> Request:
    if same := next((r for r in records.waiting_changes(tx) if r.terms.changes == tuple(changes)), None):
        return same
    values = {"keys": [change.key for change in changes]}
    ruling = policies.rule_on_call(config, CHANGE_CONFIG, values, "It loosens the rules.")
    frozen = submitting.freeze(config, ruling, changes=changes, interested=interested)
    return submitting.submit(
        tx, submitting.id_for(tx, admin, tx.now, changes), frozen, {}, tool=CHANGE_CONFIG, thread=None, requester=admin
    )


def carry_out(tx: Tx, config: Config, approved: Request) -> None:
    lifecycle.end(tx, config, approved, State.DONE)
    approvers = [vote.cast_by for vote in records.votes_on(tx, approved.id)]
    make(tx, config, approved.terms.changes, approved.requester, approvers)


def overtake(tx: Tx, config: Config, changed: Collection[str], by: str | None) -> list[Request]:
    """End the requests to change these keys. Each showed an old value, and must not undo a later decision."""
    stale = [r for r in records.waiting_changes(tx) if any(change.key in changed for change in r.terms.changes)]
    for waiting in stale:
        audit.record(tx, "withdrawn", by, waiting, cause="overtaken")
        lifecycle.end(tx, config, waiting, State.WITHDRAWN, "The setting has been set again since.")
    return stale


def _record(tx: Tx, config: Config, changes: Sequence[Change], by: str | None, approved_by: Sequence[str]) -> None:
    overtake(tx, config, {change.key for change in changes}, by)
    if not (real := [change for change in changes if change.old != change.new]):
        return
    for key, old, new in real:
        source = {"approved_by": approved_by} if by else {"source": "file"}
        audit.record(tx, "config_changed", by, None, None, key=key, old=old, new=new, **source)
    for at in range(0, len(real), CHANGES_PER_MESSAGE):
        announcement = to_staff.SettingsChanged(list(real[at : at + CHANGES_PER_MESSAGE]), by, list(approved_by))
        outbox.post(tx, config.approvals.channel, announcement)
