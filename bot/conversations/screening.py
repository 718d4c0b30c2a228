"""Which of a thread's messages are answered. The others never reach the model."""

import re
from dataclasses import dataclass, field
from datetime import timedelta

from bot.accounts import accounts
from bot.accounts.accounts import AccountChannel
from bot.base.catalogue.language import language_of
from bot.base.catalogue.wording import Language
from bot.base.notifications import to_customer
from bot.base.people import Customer, People, is_group
from bot.base.thread import Thread
from bot.base.typed_text import as_typed
from bot.config.schema import Config
from bot.conversations import addressing, alerts, conversations, drafts, transcript
from bot.conversations.conversations import Conversation
from bot.store import flags, inbox, outbox
from bot.store.database import Tx
from bot.store.inbox import Incoming


@dataclass(frozen=True)
class Backlog:
    """What is waiting in a thread, read at one moment."""

    conversation: Conversation
    messages: list[tuple[Incoming, int]]
    """Each with its place in its writer's last minute."""
    is_taken_over: bool
    during_takeover: list[transcript.TranscriptLine]
    channel: AccountChannel | None
    """Set if the thread is in an account's channel."""
    participants: list[str] = field(default_factory=list)
    """The account's people who have written in it before."""
    has_draft: bool = False


def load_backlog(tx: Tx, thread: Thread) -> Backlog:
    conversation = conversations.get(tx, thread)
    messages = [(message, inbox.place_in_minute(tx, message)) for message in inbox.waiting(tx, thread)]
    channel = None if thread.is_direct else accounts.channel(tx, thread.channel)
    if conversation.owner is None:
        return Backlog(conversation, messages, False, [], channel)
    is_taken_over, heard = alerts.is_taken_over(tx, thread), transcript.in_thread(tx, thread)
    participants = conversations.participants_in(tx, thread) if conversation.account else []
    has_draft = bool(channel and drafts.in_thread(tx, thread))
    return Backlog(conversation, messages, is_taken_over, heard, channel, participants, has_draft)


MINUTE = timedelta(minutes=1)
FOR_EVER = timedelta(days=3650)


@dataclass
class Screened:
    owner: str | None
    """Whose thread it is, if that had to be known."""
    account: str | None = None
    """The account whose people share it, if any."""
    customers: set[str] = field(default_factory=set)
    """Those of the writers whose thread it is."""
    accepted: list[Incoming] = field(default_factory=list)
    said: str = ""
    """The accepted ones as one text."""
    during_takeover: list[tuple[Incoming, str, bool]] = field(default_factory=list)
    """The staff's, and the owner's during a takeover: each with its text, and whether it needs an answer."""
    skipped: list[Incoming] = field(default_factory=list)
    explanations: list[tuple[Incoming, str, timedelta]] = field(default_factory=list)
    by_owner: list[str] = field(default_factory=list)
    """All that the owner wrote, with what needs no answer from the desk: an emoji can answer an approver."""
    last_writer: str = ""
    """Of those."""
    for_a_person: list[Incoming] = field(default_factory=list)
    """The messages that mention one of us, in an account's channel."""
    is_addressed: bool = False
    """Whether any of those is written to that person, and not to the desk as well."""
    asked: list[str] = field(default_factory=list)
    """The ids of the requests under whose cards that is copied."""
    first_answer_to: list[str] = field(default_factory=list)
    """Those of them on which the owner hasn't written since an approver's question."""

    def turn_away(self, message: Incoming, why: str, once_in: timedelta) -> None:
        """Skip a message, and note that its writer is to be told why. `why` is a key of the catalogue."""
        self.skipped.append(message)
        self.explanations.append((message, why, once_in))

    def turn_all_away(self, why: str) -> None:
        """Turn away all accepted messages, but not a request's result, which nobody could send again."""
        if self.accepted and not self.accepted[0].result_of:
            self.turn_away(self.accepted.pop(), why, timedelta(0))
            self.skipped, self.accepted = self.skipped + self.accepted, []

    def has_changed(self, tx: Tx, thread: Thread) -> bool:
        """Tell whether an accepted message has been edited or deleted since it was read."""
        waiting = inbox.waiting(tx, thread)
        return any(message not in waiting for message in self.accepted)

    def commit_skipped(self, tx: Tx, config: Config, language: Language) -> None:
        inbox.mark(tx, self.skipped, "skipped")
        for message, why, once_in in self.explanations:
            scope = message.thread if once_in == FOR_EVER else "anywhere"
            if flags.first_in(tx, once_in, f"{message.writer} {why} {scope}"):
                say = config.wording(language_of(message.text) or language)
                # Slack shows a private reply in a thread only once that thread has replies.
                where = message.thread.channel if message.ts == message.thread.ts else message.thread
                content = to_customer.line(say, why, most=f"{config.limits.message_characters:,}")
                outbox.whisper(tx, where, message.writer, content)


class Screen:
    def __init__(self, config: Config, directory: People, staff_take_over: bool = True) -> None:
        self._config, self._directory, self._staff_take_over = config, directory, staff_take_over

    async def sort(self, thread: Thread, backlog: Backlog) -> Screened:
        """Sort a thread's messages. It accepts as many as fit in one turn, and leaves the rest for the next."""
        conversation, messages, channel = backlog.conversation, backlog.messages, backlog.channel
        limits, result = self._config.limits, Screened(conversation.owner, conversation.account)
        if conversation.owner is None:  # as it is until the desk has spoken
            result.skipped = await self._before_the_beginning(thread, backlog)
        if not (unsorted := messages[len(result.skipped) :]):
            return result
        written = [message for message, _ in unsorted]
        result.owner = result.owner or (written[0].writer if channel else await self._starter(thread, messages[0][0]))
        staff = await self.staff_among(written, result.owner, channel)
        await self._find_customers(result, backlog, {message.writer for message in written} - staff)
        calling = {m.ts for m in written if channel and m.writer in result.customers and await self._mentions_us(m)}
        result.is_addressed = any(self._is_not_for_desk(message) for message in written if message.ts in calling)
        is_taken_over = self._staff_take_over and (backlog.is_taken_over or bool(staff) or result.is_addressed)

        for message, place in unsorted:
            needs_answer = message.ts in calling or not addressing.needs_no_answer(message, self._directory.bot_user)
            is_theirs = message.writer in result.customers
            if message.writer in staff or (is_theirs and is_taken_over):
                result.during_takeover.append((message, self.text_of(message), needs_answer))
            elif not needs_answer:
                result.skipped.append(message)
            elif not is_theirs:
                result.turn_away(message, "start_your_own", FOR_EVER)
            elif place > limits.messages_per_user_per_minute and not message.result_of:
                result.turn_away(message, "too_fast", MINUTE)
                continue
            elif len(message.text) > limits.message_characters:
                result.turn_away(message, "too_long", timedelta(0))
                continue
            elif self._fit_one_turn([*result.accepted, message]):
                result.accepted.append(message)
            else:
                break
            result.for_a_person += [message] if message.ts in calling else []
            if is_theirs and message.is_message:
                result.by_owner.append(self.text_of(message))
                result.last_writer = message.writer
        result.said = "\n\n".join(map(self.text_of, result.accepted))
        return result

    async def staff_among(self, messages: list[Incoming], owner: str, channel: AccountChannel | None) -> set[str]:
        """Return the staff who wrote any of these messages, leaving out the thread's owner.

        In an account's channel, all our own people count as staff.
        """
        writers = {message.writer for message in messages} - {owner}
        return {user for user in writers if await (self._is_one_of_us if channel else self._is_staff)(user)}

    async def _is_staff(self, user: str) -> bool:
        return (await self._directory.person(user, self._config.all_staff)).is_among(self._config.all_staff)

    async def _is_one_of_us(self, user: str) -> bool:
        return await self._is_staff(user) or (await self._directory.customer(user)).is_ours

    async def _mentions_us(self, message: Incoming) -> bool:
        """Tell whether a message mentions one of our people, or a group, of which Slack doesn't say whose it is."""
        others = (name for name in addressing.mentioned(message) if name != self._directory.bot_user)
        return any([is_group(name) or await self._is_one_of_us(name) for name in others])

    def _is_not_for_desk(self, message: Incoming) -> bool:
        return addressing.addressee(message) not in (None, self._directory.bot_user)

    async def _before_the_beginning(self, thread: Thread, backlog: Backlog) -> list[Incoming]:
        """Return the first messages of a new thread, as long as they don't begin a conversation."""
        skipped = []
        for message, _ in backlog.messages:
            is_ours = backlog.channel and await self._is_one_of_us(message.writer)
            if not is_ours and (thread.channel not in self._config.mention_only or self._mentions_desk(message)):
                break
            skipped.append(message)
        return skipped

    async def _find_customers(self, result: Screened, backlog: Backlog, writers: set[str]) -> None:
        """Work out whose thread it is. One that has held someone's own orders never becomes their account's."""
        channel, customer = backlog.channel, self._directory.customer
        if channel and result.owner and not (result.account or backlog.conversation.is_private):
            result.account = channel.account_of(await customer(result.owner))
        conversation = Conversation(result.owner, account=result.account)
        for user in writers:
            if conversation.admits(await customer(user) if result.account else Customer(user), channel):
                result.customers.add(user)

    def text_of(self, message: Incoming) -> str:
        if message.choice:  # what is typed in a form comes without Slack's markup
            return message.text
        return as_typed(message.text, self._directory.bot_user) or ", ".join(message.files or [])

    def _fit_one_turn(self, messages: list[Incoming]) -> bool:
        """Tell whether these messages fit in one turn, which has one writer. A button or a result gets its own."""
        if len(messages) > 1 and not all(m.is_message and m.writer == messages[0].writer for m in messages):
            return False
        return sum(len(message.text) for message in messages) <= self._config.limits.message_characters

    async def _starter(self, thread: Thread, first: Incoming) -> str:
        """Return who started a thread, or its first writer if no person did, as under a bot's announcement."""
        if first.ts == thread.ts or thread.is_direct:
            return first.writer
        return await self._directory.starter(*thread) or first.writer

    def _mentions_desk(self, message: Incoming) -> bool:
        return bool(re.search(rf"<@{self._directory.bot_user}\b", message.text))
