"""Tickets, and how the desk is doing."""

import asyncio
from datetime import timedelta

from bot.approvals import figures
from bot.approvals.team import Team
from bot.base.hours import DAY
from bot.base.notifications import to_staff
from bot.base.people import Person
from bot.base.period import Period
from bot.conversations import gaps, reply_times, staff_actions, stats, tickets
from bot.knowledge.words import spelling
from bot.slack.commands import USER, Command, CommandGroup, Mistyped, typed
from bot.slack.render import reports
from bot.slack.render.blocks import Content, marked, message, note, plain
from bot.slack.render.text import customer_of, duration, link, mention, thread_link
from bot.store import outbox
from bot.store.database import Tx

TICKET = r"[`*#]?(?:[Tt]-?)?(\d{1,9})[`*]?"
LISTED, SUMMARY_CHARACTERS = 20, 200
USUAL_PERIOD, LONGEST_PERIOD = timedelta(days=30), timedelta(days=92)


class DeskCommands(CommandGroup):
    heading = "Tickets and figures"

    def commands(self) -> list[Command]:
        return [
            Command("tickets", "the unresolved tickets", "", self._tickets, "staff"),
            Command("assign TICKET [@user]", "give one an owner", rf"{TICKET}(?:\s+{USER})?", self._assign, "staff"),
            Command("resolve TICKET", "close one, and ask for a rating", TICKET, self._resolve, "staff"),
            Command("gaps", "questions that no article answers", "", self._gaps, "staff"),
            Command(
                "stats [7d|MONTH]", "the figures, by default for 30 days", "(.{0,20})", self._stats, "staff and finance"
            ),
        ]

    async def _tickets(self, person: Person) -> Content:
        count, listed = await self.db.read(tickets.queue, LISTED)
        more = f" These {len(listed)} are the most pressing." if count > len(listed) else ""
        blocks = [marked(f"*{count:,} unresolved.*{more}" if count else "No ticket is unresolved.")]
        for ticket in listed:
            status = f"assigned to {mention(ticket.owner)}" if ticket.owner else "open"
            where = thread_link(self.directory.workspace_url, ticket.thread)
            whose = f"{customer_of(ticket.customer, ticket.account)} in {where}"
            filed = f" · {link(ticket.link, 'in the tracker')}" if ticket.link else ""
            blocks += [marked(f"`{ticket.id}` {ticket.priority}, {status}: {whose}{filed}")]
            blocks += [plain(ticket.summary[:SUMMARY_CHARACTERS])]
        return message(*blocks)

    async def _assign(self, person: Person, number: str, named: str | None) -> Content:
        owner = named or person.id
        if not (await self.directory.person(owner, self.config.all_staff)).is_among(self.config.all_staff):
            return note(f"{mention(owner)} isn't on the staff. Add them to `staff` in signoff.toml.")

        def commit(tx: Tx) -> Content:
            if (ticket := tickets.find(tx, number)) is None or ticket.resolved_at:
                return _not_unresolved(ticket)
            tickets.assign(tx, person.id, ticket, owner)
            if owner != person.id:
                news = to_staff.TicketAssigned(
                    person.id, ticket.id, ticket.customer, ticket.thread, ticket.summary, ticket.account or ""
                )
                outbox.post(tx, owner, news)
            return note(f"`{ticket.id}` is assigned to {mention(owner)}.")

        return await self.db.run(commit)

    async def _resolve(self, person: Person, number: str) -> Content:
        def commit(tx: Tx) -> Content:
            if (ticket := tickets.find(tx, number)) is None or ticket.resolved_at:
                return _not_unresolved(ticket)
            staff_actions.resolve(tx, self.config, person.id, ticket)
            return note(f"`{ticket.id}` is resolved, and {mention(ticket.customer)} is asked for a rating.")

        return await self.db.run(commit)

    async def _gaps(self, person: Person) -> Content:
        if not self.config.knowledge.is_set:
            return note("The desk has no articles. Set `path` or `url` under `[knowledge]` in signoff.toml.")
        if not (found := await asyncio.to_thread(gaps.grouped, await self.db.read(gaps.wordings), self.embedder())):
            return note(f"No question has gone without an article in the last {gaps.KEPT_FOR.days} days.")
        heading = marked(f"*Questions that no article answers*, most asked first, in {gaps.KEPT_FOR.days} days")
        return message(heading, *(plain(_gap_line(gap)) for gap in found[:LISTED]))

    async def _stats(self, person: Person, typed_period: str) -> Content:
        now = self.db.clock()
        if (month := Period.named(typed_period, now.astimezone(self.config.hours.zone))) and month.is_month:
            if month.start > now:
                raise Mistyped(f"{month.name} hasn't begun.")
            heading, period = month.name + " so far" * month.has(now), month
        elif (length := typed.length(typed_period) if typed_period else USUAL_PERIOD) and length <= LONGEST_PERIOD:
            heading, period = f"The last {duration(length)}", Period(now - length, now + DAY)
        else:
            most = LONGEST_PERIOD.days
            raise Mistyped(f"Give a month such as December or 2026-12, or a period such as 7d, of at most {most} days.")

        def read(tx: Tx, team: Team) -> Content:
            blocks = [marked(f"*{heading}*"), reports.desk(stats.between(tx, *period))]
            blocks += reports.replies(reply_times.by_account(tx, *period))
            if team.reads_requests(person.id):
                blocks += [
                    marked("*Approvals*"),
                    *reports.approvals(figures.between(tx, *period, is_past=not period.has(now))),
                ]
                blocks += reports.budgets_now(tx, team.config) if period.has(now) else []
            return message(*blocks)

        return await self.teams.read(read)


def _gap_line(gap: gaps.Gap) -> str:
    others = [text[:80] for text in gap.other_wordings if spelling(text) != spelling(gap.question)][:2]
    return f"{gap.times} × {gap.question}" + (f" (also: {' · '.join(others)})" if others else "")


def _not_unresolved(ticket: tickets.Ticket | None) -> Content:
    return note(f"`{ticket.id}` is resolved already." if ticket else "No such ticket. `/signoff tickets` lists them.")
