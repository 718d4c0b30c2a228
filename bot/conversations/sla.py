"""What happens while a customer waits for a person: the owner is warned, and then a staff alert climbs the ladder."""

from bot.accounts import accounts
from bot.base.notifications import to_staff
from bot.config.schema import Config
from bot.conversations import alerts, waits
from bot.store import audit, outbox
from bot.store.database import Tx


def enforce(tx: Tx, config: Config, wait_id: int) -> None:
    """Take a wait's next step, if that is due."""
    wait = waits.still_open(tx, wait_id)
    if wait is None or wait.due_at is None or wait.due_at > tx.now:
        return
    account, is_late = accounts.find(tx, wait.account), wait.deadline <= tx.now
    owner, alert = account.owner if account else None, alerts.going_on(tx, wait.thread)
    responsible = [person for person in (owner, alert.staff if alert else None) if person]

    def news(*whom: str) -> to_staff.ReplyDue:
        name = account.name if account else ""
        return to_staff.ReplyDue(wait.id, list(whom), wait.customer, name, wait.thread, wait.deadline, is_late)

    waits.set_next_step(tx, wait, None if is_late else wait.deadline)
    for person in dict.fromkeys(responsible):  # who needn't be in the staff's channel
        outbox.post(tx, person, news())
    if is_late:
        audit.record(tx, "reply_overdue", None, thread=str(wait.thread), account=wait.account)
        alert_id = alerts.start_climbing(tx, config, wait.thread, wait.customer)
        outbox.reply_to_alert(tx, alert_id, news(*config.first_alerted))
    elif not responsible:
        outbox.post(tx, config.alerts_channel, news(*config.first_alerted))
