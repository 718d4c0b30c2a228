"""Changing the config. Each change is audited and announced, and one from Slack that loosens is a request first."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bot.actions.action import Action
from bot.approvals import lifecycle, policies, records, submitting
from bot.approvals.states import State
from bot.approvals.terms import Terms
from bot.base.notifications import Notification, to_staff
from bot.config import keys, live, names
from bot.config.approvals import CHANGE_CONFIG
from bot.config.keys import Change
from bot.config.schema import Config
from bot.store import audit, bookmarks, outbox
from bot.store.database import Review, Tx

CHANGES_PER_MESSAGE = 12


class ChangeTerms(Terms, frozen=True):
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True)
class SettingChange(Action):
    terms: ChangeTerms

    kind = "setting_change"
    terms_type = ChangeTerms
    verb = "Change"
    shows_arguments = acts_outside = False

    @property
    def subject(self) -> str:
        return " and ".join(f"the {names.of_setting(change.key)}" for change in self.terms.changes)

    @property
    def when_done(self) -> str:
        return "It is in force."

    @property
    def logged(self) -> dict[str, Any]:
        return {"changes": self.terms.changes}

    def carry_out(self, tx: Tx, config: Config) -> None:
        lifecycle.end(tx, config, self, State.DONE)
        make(tx, config, self.terms.changes, self.requester, [vote.cast_by for vote in records.votes_on(tx, self.id)])

    def direct_news(self, rejection: str) -> list[Notification]:
        return [to_staff.ChangeEnded(self.id, self.state, self.result or "", list(self.terms.changes), rejection)]


def between(tx: Tx, wanted: Mapping[str, object]) -> list[Change]:
    """Return the changes that would give these keys these values."""
    now = {key: setting.value for key, setting in live.settings(tx).items()}
    changes = (Change(key, now.get(key), keys.as_text(value)) for key, value in wanted.items())
    return [change for change in changes if change.old != change.new]


def take_in_file(tx: Tx, file: Config) -> None:
    """Apply and record the config file's changes. They need no approval: whoever can edit it runs the bot."""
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


def request(
    tx: Tx, config: Config, changes: Sequence[Change], admin: str, interested: Collection[str]
) -> SettingChange:
    if same := next((waiting for waiting in _waiting(tx) if waiting.terms.changes == tuple(changes)), None):
        return same
    values = {"keys": [change.key for change in changes]}
    ruling = policies.rule_on_call(config, CHANGE_CONFIG, values, "It loosens the rules.")
    terms = ChangeTerms.under(config, ruling, changes=changes, interested=interested)
    request_id = submitting.id_for(tx, admin, tx.now, changes)
    return submitting.submit(tx, SettingChange, request_id, terms, {}, tool=CHANGE_CONFIG, requester=admin)


def _waiting(tx: Tx) -> list[SettingChange]:
    return [request for request in records.waiting_by_command(tx) if isinstance(request, SettingChange)]


def overtake(tx: Tx, config: Config, changed: Collection[str], by: str | None) -> list[SettingChange]:
    """End the requests to change these keys. Each showed an old value, and must not undo a later decision."""
    stale = [r for r in _waiting(tx) if any(change.key in changed for change in r.terms.changes)]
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
