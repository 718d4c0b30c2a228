"""Tickets, and how the desk is doing."""

from bot.desk import gaps, stats
from bot.people import actions, tickets
from bot.slack.blocks import marked, message, note, plain
from bot.slack.commands import USER, Command, CommandGroup
from bot.slack.directory import Person
from bot.slack.text import mention, thread_link
from bot.store import outbox
from bot.store.database import Tx
from bot.store.outbox import Content

TICKET = r"[`*#]?(?:[Tt]-?)?(\d{1,9})[`*]?"
LISTED, SUMMARY_CHARACTERS = 20, 200


class DeskCommands(CommandGroup):
    def commands(self) -> list[Command]:
        return [
            Command("tickets", "the unresolved tickets", "", self._tickets, "staff"),
            Command("assign TICKET [@user]", "give one an owner", rf"{TICKET}(?:\s+{USER})?", self._assign, "staff"),
            Command("resolve TICKET", "close one, and ask for a rating", TICKET, self._resolve, "staff"),
            Command("gaps", "questions that no article answers", "", self._gaps, "staff"),
            Command("stats", "the last 30 days in figures", "", self._stats, "staff"),
        ]

    async def _tickets(self, person: Person) -> Content:
        count, listed = await self.db.read(tickets.queue, LISTED)
        more = f" These {len(listed)} are the most pressing." if count > len(listed) else ""
        blocks = [marked(f"*{count:,} unresolved.*{more}" if count else "No ticket is unresolved.")]
        for ticket in listed:
            status = f"assigned to {mention(ticket.owner)}" if ticket.owner else "open"
            whose = f"{mention(ticket.customer)} in {thread_link(self.directory.workspace_url, ticket.thread)}"
            blocks += [marked(f"`{ticket.id}` {ticket.priority}, {status}: {whose}")]
            blocks += [plain(ticket.summary[:SUMMARY_CHARACTERS])]
        return message(*blocks)

    async def _assign(self, person: Person, number: str, named: str | None) -> Content:
        owner = named or person.id
        if not (await self.directory.person(owner, self.config.all_staff)).is_among(self.config.all_staff):
            return note(f"{mention(owner)} isn't on the staff. Add them to `staff` in signoff.toml.")

        def commit(tx: Tx) -> Content:
            if (ticket := tickets.find(tx, number)) is None or ticket.resolved_at:
                return _not_unresolved(ticket)
            tickets.assign(tx, person.id, ticket.id, owner)
            if owner != person.id:
                where = thread_link(self.directory.workspace_url, ticket.thread)
                news = (
                    f"{mention(person.id)} gave you ticket *{ticket.id}*, from {mention(ticket.customer)} in {where}."
                )
                outbox.post(tx, owner, message(marked(news), plain(ticket.summary)))
            return note(f"`{ticket.id}` is assigned to {mention(owner)}.")

        return await self.db.run(commit)

    async def _resolve(self, person: Person, number: str) -> Content:
        def commit(tx: Tx) -> Content:
            if (ticket := tickets.find(tx, number)) is None or ticket.resolved_at:
                return _not_unresolved(ticket)
            actions.resolve(tx, self.config, person.id, ticket)
            return note(f"`{ticket.id}` is resolved, and {mention(ticket.customer)} is asked for a rating.")

        return await self.db.run(commit)

    async def _gaps(self, person: Person) -> Content:
        if not self.config.knowledge.path:
            return note("The desk has no articles. Set `path` under `[knowledge]` in signoff.toml.")
        if not (found := await self.db.read(gaps.most_asked, LISTED)):
            return note(f"No question has gone without an article in the last {gaps.KEPT_FOR.days} days.")
        heading = marked(f"*Questions that no article answers*, most asked first, in {gaps.KEPT_FOR.days} days")
        return message(heading, *(plain(f"{gap.times} × {gap.question}") for gap in found))

    async def _stats(self, person: Person) -> Content:
        figures = await self.db.read(stats.recent)
        if not figures.conversations:
            return note(f"There has been no conversation in the last {stats.PERIOD.days} days.")
        share, waited = figures.without_person / figures.conversations, figures.median_first_answer_ms
        rating = f"{figures.mean_rating:.1f} of 5, from {figures.ratings:,}" if figures.ratings else "none yet"
        lines = [
            f"*The last {stats.PERIOD.days} days*",
            f"Conversations: {figures.conversations:,}",
            f"Solved without a person (no ticket, takeover or gap): {share:.0%}",
            f"First answer, median: {'none yet' if waited is None else f'{waited / 1000:.2f} s'}",
            f"Ratings: {rating}",
            f"Tokens used: {figures.tokens:,}",
        ]
        return note("\n".join(lines))


def _not_unresolved(ticket: tickets.Ticket | None) -> Content:
    return note(f"`{ticket.id}` is resolved already." if ticket else "No such ticket. `/signoff tickets` lists them.")
