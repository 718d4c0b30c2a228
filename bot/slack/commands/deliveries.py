"""What Slack wouldn't take."""

from bot.base.people import Person
from bot.slack.commands import Command, CommandGroup
from bot.slack.render.blocks import Content, note
from bot.slack.render.staff_messages import refusal_in_words
from bot.slack.render.text import escape, moment
from bot.store import outbox
from bot.store.outbox import Delivery

SHOWN = 15


class DeliveryCommands(CommandGroup):
    heading = "Undelivered messages"

    def commands(self) -> list[Command]:
        return [
            Command("undelivered", "the messages that Slack wouldn't take", "", self._undelivered, "admins"),
            Command("resend", "try those again now", "", self._resend, "admins"),
        ]

    async def _undelivered(self, person: Person) -> Content:
        count, oldest = await self.db.read(outbox.held, SHOWN)
        if not count:
            return note("Nothing is undelivered.")
        heading = f"*Undelivered: {count:,}.* Once the cause is mended, `/signoff resend` tries them at once."
        return note("\n".join([heading, *map(_line, oldest)]))

    async def _resend(self, person: Person) -> Content:
        count = await self.db.run(outbox.release_held)
        return note(f"Trying {count:,} again." if count else "Nothing is undelivered.")


def _line(delivery: Delivery) -> str:
    to = delivery.payload.get("channel")
    where = "the team's channel" if to is None else f"<@{to}>" if to.startswith(("U", "W")) else f"<#{to}>"
    return f"• {moment(delivery.created_at)}, to {where}: {escape(refusal_in_words(delivery.held_for or ''))}"
