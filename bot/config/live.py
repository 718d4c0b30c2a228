"""The config in force: the file, and over it whatever has been changed from Slack since."""

import json
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, delete, insert, or_, select

from bot.config import keys
from bot.config.keys import Change
from bot.config.schema import Config
from bot.store.database import Tx
from bot.store.tables import config_keys


@dataclass(frozen=True)
class Setting:
    key: str
    value: str
    in_file: str | None
    """What the file said when this was set. Once it says something else, that is the later change."""
    set_by: str | None
    """None if it is from the file, or a default."""
    approved_by: list[str]
    set_at: datetime

    @property
    def names(self) -> list[str]:
        """The users and groups in the value, for a setting that is a list of them."""
        return list(json.loads(self.value))

    @property
    def names_in_file(self) -> list[str]:
        return list(json.loads(self.in_file or "[]"))


_KEY = config_keys.c.key
_ADJUSTABLE = select(_KEY, config_keys.c.value).where(
    or_(
        *(config_keys.c.key == key for key in (keys.APPROVERS, keys.BARRED, keys.PAUSED)),
        _KEY.between(f"{keys.THRESHOLD}AAA", f"{keys.THRESHOLD}ZZZ"),
    )
)
_FORGET = delete(config_keys).where(bindparam("name") == _KEY)


class LiveConfig:
    def __init__(self, file: Config) -> None:
        self.file = self.current = file
        """`current` follows a change within moments. To rule or to decide, use `read`."""
        self._last_read: tuple[Config, dict[str, str], Config] | None = None

    def read(self, tx: Tx) -> Config:
        """Return the config as of this transaction, so that nothing slips in behind a pause or a removal."""
        file, values, last = self.file, dict(tx.rows(_ADJUSTABLE)), self._last_read
        if last is None or last[0] is not file or last[1] != values:
            last = self._last_read = file, values, keys.with_values(file, values)
        return last[2]

    def refresh(self, tx: Tx) -> None:
        self.current = self.read(tx)


def settings(tx: Tx) -> dict[str, Setting]:
    return {setting.key: setting for setting in tx.all(Setting, select(config_keys).order_by(_KEY))}


def store(tx: Tx, setting: Setting) -> None:
    tx.run(_FORGET, name=setting.key)
    tx.run(insert(config_keys), **vars(setting))


def outlasting(stored: dict[str, Setting], file: Config) -> dict[str, str]:
    """Return the values that stand in place of this file's, because of what was set from Slack.

    A value stands until the file's own changes. Removals and bars outlast that too, and apply to the file's new list.
    """
    written = keys.flatten(file, only_written=True)
    from_slack = {key: setting for key, setting in stored.items() if setting.set_by}
    kept = {key: setting.value for key, setting in from_slack.items() if setting.in_file == written.get(key)}
    carried = {}
    if old := from_slack.get(keys.APPROVERS):
        removed = set(old.names_in_file).difference(old.names)
        if removed.intersection(listed := file.approvals.approvers):
            carried[keys.APPROVERS] = keys.as_text([name for name in listed if name not in removed])
    if old := from_slack.get(keys.BARRED):
        listed = file.approvals.barred
        if bars := [name for name in old.names if name not in (*old.names_in_file, *listed)]:
            carried[keys.BARRED] = keys.as_text([*listed, *bars])
    return carried | kept


def has_no_approver(values: dict[str, str]) -> bool:
    """Tell whether these values leave nobody in `approvals.approvers` who isn't barred."""
    return set(json.loads(values[keys.APPROVERS])) <= set(json.loads(values[keys.BARRED]))


def take_in_file(tx: Tx, file: Config) -> list[Change]:
    """Store the keys that changed since the file was last read, and return the changes (none the first time)."""
    stored, written = settings(tx), keys.flatten(file, only_written=True)
    kept, changes = outlasting(stored, file), []
    values = keys.flatten(file) | kept
    for key in values | stored:
        old, value, in_file = stored.get(key), values.get(key), written.get(key)
        if old and (old.value, old.in_file) == (value, in_file):
            continue
        if value is None:
            tx.run(_FORGET, name=key)
        else:
            store(tx, Setting(key, value, in_file, stored[key].set_by if key in kept else None, [], tx.now))
        changes.append(Change(key, old.value if old else None, value))
    return changes if stored else []
