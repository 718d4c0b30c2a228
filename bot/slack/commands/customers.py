"""What admins say of a customer: whose orders are theirs, and their tier."""

import asyncio

from bot.base.notifications import to_staff
from bot.base.people import EMAIL, Person
from bot.base.typed_text import as_typed
from bot.orders import book, links, tiers
from bot.slack.commands import USER, Command, CommandGroup
from bot.slack.directory import LOOKUP_SECONDS
from bot.slack.render.blocks import Content, note
from bot.slack.render.text import escape, mention
from bot.store import audit, outbox
from bot.store.database import Tx


class CustomerCommands(CommandGroup):
    heading = "Customers"

    def commands(self) -> list[Command]:
        return [
            Command(
                "link @user EMAIL|ORDER",
                "give a user the orders with that email, or one that has none",
                rf"{USER}\s+(\S+)",
                self._link,
                "admins",
            ),
            Command("unlink @user", "take their links away", USER, self._unlink, "admins"),
            Command(
                "tier @user TIER",
                "set a tier, such as vip; `none` unsets it",
                rf"{USER}\s+(\w{{1,40}})",
                self._tier,
                "admins",
            ),
        ]

    async def _link(self, admin: Person, customer: str, typed: str) -> Content:
        if customer == admin.id:
            await self.db.run(audit.record, "command_refused", admin.id, command="link", cause="own_link")
            return note("You can't link yourself. Ask another admin.")
        email: str | None = as_typed(typed).lower().removeprefix("mailto:")
        order = None
        if email and not (len(email) <= 254 and EMAIL.fullmatch(email)):
            order, email = await self.db.read(book.find, email), None
            if order is None:
                return note("That isn't an email address, or an order's number. Write `/signoff link @user EMAIL`.")
        profile = await asyncio.wait_for(self.directory.profile(customer), LOOKUP_SECONDS)
        if profile is None or profile.get("is_bot"):
            return note("Slack knows no such person. Pick them from the list that opens when you type @.")

        def commit(tx: Tx) -> Content:
            if email:
                links.link(tx, admin.id, customer, email)
            elif order and not links.link_order(tx, admin.id, customer, order.order_id):
                return note("That order has an email. Link them to that instead.")
            order_id = order.order_id if order else None
            outbox.post(tx, self.config.approvals.channel, to_staff.Linked(admin.id, customer, email, order_id))
            return note(
                f"Linked {mention(customer)} to {escape(str(email or order_id))}. The approvers have been told."
            )

        return await self.db.run(commit)

    async def _unlink(self, admin: Person, customer: str) -> Content:
        def commit(tx: Tx) -> Content:
            if not links.unlink(tx, admin.id, customer):
                return note(f"{mention(customer)} isn't linked.")
            outbox.post(tx, self.config.approvals.channel, to_staff.Unlinked(admin.id, customer))
            return note(f"Unlinked {mention(customer)}. The approvers have been told.")

        return await self.db.run(commit)

    async def _tier(self, admin: Person, customer: str, typed: str) -> Content:
        tier = None if typed.lower() == "none" else typed.lower()
        await self.db.run(tiers.set_for, admin.id, customer, tier)
        return note(f"The tier of {mention(customer)} is now {f'`{tier}`' if tier else 'whatever their orders say'}.")
