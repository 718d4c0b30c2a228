"""Committing messages that the desk only listens to, because a person has the thread."""

from bot.config.schema import Config
from bot.desk import conversations
from bot.desk.conversations import Conversation
from bot.desk.screening import Screened
from bot.people import calls, overheard
from bot.slack import customer_messages
from bot.slack.blocks import message, plain
from bot.store import inbox, outbox, words
from bot.store.columns import Thread
from bot.store.database import Tx

DESK = "desk"


def listen(tx: Tx, config: Config, thread: Thread, conversation: Conversation, batch: Screened) -> None:
    customer, say = batch.owner, config.wording(conversation.language)
    assert customer
    conversations.save(tx, thread, conversation)
    for incoming, text, needs_answer in batch.overheard:
        if incoming.result_of:
            result = words.about(tx, incoming.result_of).get("result", "")
            overheard.keep(tx, thread, incoming.ts, DESK, f"{incoming.result_of} gave: {result}")
            continue
        overheard.keep(tx, thread, incoming.ts, incoming.writer, text)
        if incoming.writer != customer:
            calls.take_over(tx, config, thread, customer, incoming.writer, answered=True)
        elif call := calls.going_on(tx, thread):
            if needs_answer:
                calls.customer_waits(tx, config, call)
            if thread.is_direct or incoming.choice:  # which the staff can't see
                outbox.reply_to_call(tx, call.id, message(plain(f"The customer wrote: {text}")))
        if incoming.choice:
            outbox.whisper(tx, thread, customer, customer_messages.notice(say, "person_has_thread"))
    inbox.mark(tx, [incoming for incoming, *_ in batch.overheard], "overheard")
