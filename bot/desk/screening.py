"""Which of a thread's messages the desk answers. The others never reach the model."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import timedelta

from bot.config.schema import Config
from bot.slack import customer_messages
from bot.slack.directory import Directory
from bot.store import inbox, notices, outbox
from bot.store.columns import Thread
from bot.store.database import Tx
from bot.store.inbox import Incoming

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
    skipped: list[Incoming] = field(default_factory=list)
    explanations: list[tuple[Incoming, outbox.Content, timedelta, str]] = field(default_factory=list)

    def turn_away(self, message: Incoming, why: outbox.Content, once_in: timedelta, about: str) -> None:
        self.skipped.append(message)
        self.explanations.append((message, why, once_in, about))

    def commit_skipped(self, tx: Tx) -> None:
        inbox.mark(tx, self.skipped, "skipped")
        for message, why, once_in, about in self.explanations:
            if notices.first_in(tx, once_in, f"{message.writer} {about}"):
                # Slack shows a private reply in a thread only once that thread has replies.
                where = message.thread.channel if message.ts == message.thread.ts else message.thread
                outbox.whisper(tx, where, message.writer, why)


class Screen:
    def __init__(self, config: Config, directory: Directory) -> None:
        self._config, self._directory = config, directory

    async def sort(self, thread: Thread, owner: str | None, messages: list[tuple[Incoming, int]]) -> Screened:
        """Sort messages, each with its place in its writer's last minute. `owner` is None until the desk has spoken.

        It accepts as many as fit in one turn, and leaves the rest for the next.
        """
        limits, result = self._config.limits, Screened(owner)
        needs_mention = owner is None and thread.channel in self._config.mention_only
        for message, place in messages:
            if self._needs_no_answer(message) or (needs_mention and not self._mentions_desk(message)):
                result.skipped.append(message)
                continue
            result.owner = result.owner or await self._starter(thread, messages[0][0])
            if message.writer != result.owner:
                if await self._is_staff(message.writer):
                    result.skipped.append(message)
                else:
                    result.turn_away(message, customer_messages.start_your_own(), FOR_EVER, f"in {thread}")
            elif place > limits.messages_per_user_per_minute:
                result.turn_away(message, customer_messages.too_fast(), MINUTE, "too fast")
            elif len(message.text) > limits.message_characters:
                result.turn_away(
                    message, customer_messages.too_long(limits.message_characters), timedelta(0), "too long"
                )
            elif self._fit_one_turn([*result.accepted, message]):
                result.accepted.append(message)
                needs_mention = False
            else:
                break
        return result

    def _fit_one_turn(self, messages: list[Incoming]) -> bool:
        """A button or a form gets a turn to itself."""
        if len(messages) > 1 and any(message.choice for message in messages):
            return False
        return sum(len(message.text) for message in messages) <= self._config.limits.message_characters

    async def _starter(self, thread: Thread, first: Incoming) -> str:
        """A thread that no person started, such as a bot's announcement, is its first writer's."""
        if first.ts == thread.ts or thread.is_direct:
            return first.writer
        return await self._directory.starter(thread) or first.writer

    async def _is_staff(self, user: str) -> bool:
        return (await self._directory.person(user, self._config.all_staff)).is_among(self._config.all_staff)

    def _mentions_desk(self, message: Incoming) -> bool:
        return bool(re.search(rf"<@{self._directory.bot_user}\b", message.text))

    def _needs_no_answer(self, message: Incoming) -> bool:
        if message.choice:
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
