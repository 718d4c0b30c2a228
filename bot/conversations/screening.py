"""Which of a thread's messages are answered. The others never reach the model."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import takewhile

from bot.base.catalogue.language import language_of
from bot.base.catalogue.wording import Language
from bot.base.notifications import to_customer
from bot.base.people import People
from bot.base.thread import Thread
from bot.base.typed_text import as_typed
from bot.config.schema import Config
from bot.conversations import alerts, conversations, transcript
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


def load_backlog(tx: Tx, thread: Thread) -> Backlog:
    conversation = conversations.get(tx, thread)
    messages = [(message, inbox.place_in_minute(tx, message)) for message in inbox.waiting(tx, thread)]
    if conversation.owner is None:
        return Backlog(conversation, messages, is_taken_over=False, during_takeover=[])
    return Backlog(conversation, messages, alerts.is_taken_over(tx, thread), transcript.in_thread(tx, thread))


MINUTE = timedelta(minutes=1)
FOR_EVER = timedelta(days=3650)

OPENING_MENTION = re.compile(r"\s*<(?:@|!subteam\^)(\w+)")
EMOJI_NAME = re.compile(r":[a-z0-9_+'-]{1,100}:")
THANKS = re.compile(
    r"((ok|okay|great|perfect|cool|awesome|many|got it) )?(thanks|thank you|thankyou|thx|ty|cheers)"
    r"( (a lot|so much|very much|again|for (the|your) help))?|(好的 ?)?(谢谢(你|您)?|多谢|感谢)"
)


@dataclass
class Screened:
    owner: str | None
    """Whose thread it is, if that had to be known."""
    accepted: list[Incoming] = field(default_factory=list)
    said: str = ""
    """The accepted ones as one text."""
    during_takeover: list[tuple[Incoming, str, bool]] = field(default_factory=list)
    """The staff's, and the owner's during a takeover: each with its text, and whether it needs an answer."""
    skipped: list[Incoming] = field(default_factory=list)
    explanations: list[tuple[Incoming, str, timedelta]] = field(default_factory=list)
    by_owner: list[str] = field(default_factory=list)
    """All that the owner wrote, with what needs no answer from the desk: an emoji can answer an approver."""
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
        owner, messages = backlog.conversation.owner, backlog.messages  # there is no owner until the desk has spoken
        limits, result = self._config.limits, Screened(owner)
        if owner is None and thread.channel in self._config.mention_only:
            result.skipped = [m for m, _ in takewhile(lambda pair: not self._mentions_desk(pair[0]), messages)]
        if not (unsorted := messages[len(result.skipped) :]):
            return result
        result.owner = owner or await self._starter(thread, messages[0][0])
        staff = await self.staff_among([message for message, _ in unsorted], result.owner)
        is_taken_over = self._staff_take_over and (backlog.is_taken_over or bool(staff))

        for message, place in unsorted:
            needs_answer = not self._needs_no_answer(message)
            if message.writer in staff or (message.writer == result.owner and is_taken_over):
                result.during_takeover.append((message, self.text_of(message), needs_answer))
            elif not needs_answer:
                result.skipped.append(message)
            elif message.writer != result.owner:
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
            if message.writer == result.owner and message.is_message:
                result.by_owner.append(self.text_of(message))
        result.said = "\n\n".join(map(self.text_of, result.accepted))
        return result

    async def staff_among(self, messages: list[Incoming], owner: str) -> set[str]:
        """Return the staff who wrote any of these messages, leaving out the thread's owner."""
        everyone, writers = self._config.all_staff, {message.writer for message in messages} - {owner}
        return {user for user in writers if (await self._directory.person(user, everyone)).is_among(everyone)}

    def text_of(self, message: Incoming) -> str:
        if message.choice:  # what is typed in a form comes without Slack's markup
            return message.text
        return as_typed(message.text, self._directory.bot_user) or ", ".join(message.files or [])

    def _fit_one_turn(self, messages: list[Incoming]) -> bool:
        """Tell whether these messages fit in one turn. A button, a form or a result gets a turn to itself."""
        if len(messages) > 1 and not all(message.is_message for message in messages):
            return False
        return sum(len(message.text) for message in messages) <= self._config.limits.message_characters

    async def _starter(self, thread: Thread, first: Incoming) -> str:
        """Return who started a thread, or its first writer if no person did, as under a bot's announcement."""
        if first.ts == thread.ts or thread.is_direct:
            return first.writer
        return await self._directory.starter(*thread) or first.writer

    def _mentions_desk(self, message: Incoming) -> bool:
        return bool(re.search(rf"<@{self._directory.bot_user}\b", message.text))

    def _needs_no_answer(self, message: Incoming) -> bool:
        if not message.is_message:
            return False
        text = message.text
        if addressee := OPENING_MENTION.match(text):
            if addressee[1] != self._directory.bot_user:
                return True
            if not (text := text.partition(">")[2]).strip():
                return False
        if message.files or "?" in text or "？" in text:
            return False
        # What is left without emoji, punctuation and spacing.
        kept = (c if unicodedata.category(c)[0] in "LN" else " " for c in EMOJI_NAME.sub(" ", text.lower()))
        bare = " ".join("".join(kept).split())
        return not bare or bool(THANKS.fullmatch(bare))
