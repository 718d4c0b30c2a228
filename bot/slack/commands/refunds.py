"""What approvers say of a refund after its approval."""

from bot.actions.refund import finance
from bot.approvals.request import Request
from bot.base.people import Person
from bot.base.typed_text import as_typed
from bot.slack.commands import READERS, Command, CommandGroup, Role
from bot.slack.commands.requests import ID, answer, request_id
from bot.slack.render.blocks import Content

ALREADY_SENT = (
    ":warning: *Finance has already been sent it, and may have paid it.* Tell them not to. "
    "The next refund on this order will need approval."
)


class RefundCommands(CommandGroup):
    heading = "Refunds that finance pays"

    def commands(self) -> list[Command]:
        role: Role = "approvers and admins"
        return [
            Command(
                "paid ID [REFERENCE]", "finance has paid a refund", rf"{ID}(?:\s+(.{{1,200}}))?", self._paid, READERS
            ),
            Command("void ID", "finance is not to pay a refund", ID, self._void, role),
            Command(
                "included ID yes|no",
                "whether the shop's figure counts a refund",
                rf"{ID}\s+(yes|no)",
                self._included,
                role,
            ),
        ]

    async def _paid(self, person: Person, typed_id: str, reference: str | None) -> Content:
        result = await self.teams.run(
            finance.mark_paid, person.id, request_id(typed_id), reference and as_typed(reference)
        )
        return answer("marked as paid", result)

    async def _void(self, person: Person, typed_id: str) -> Content:
        result = await self.teams.run(finance.void, person.id, request_id(typed_id))
        if isinstance(result, Request) and finance.was_sent(self.config, result):
            return answer("voided", result, ALREADY_SENT)
        return answer("voided", result)

    async def _included(self, person: Person, typed_id: str, typed: str) -> Content:
        is_included = typed.lower() == "yes"
        result = await self.teams.run(finance.say_included, person.id, request_id(typed_id), is_included)
        return answer(f"said that the shop's figure {'includes' if is_included else 'leaves out'}", result)
