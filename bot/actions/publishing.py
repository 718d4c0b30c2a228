"""Publishing an approved text. Its request is pending until Slack has the post, or has refused it."""

import json
from dataclasses import dataclass

from bot.actions import results
from bot.actions.call import Call, CallTerms
from bot.approvals import lifecycle, records
from bot.approvals.request import Request
from bot.approvals.states import State
from bot.base.notifications import in_messages
from bot.config.schema import Config
from bot.store import audit, outbox, texts
from bot.store.database import Tx


class PublicationTerms(CallTerms, frozen=True):
    publish_to: str


@dataclass(frozen=True)
class Publication(Call):
    terms: PublicationTerms

    kind = "publication"
    terms_type = PublicationTerms

    @property
    def title(self) -> str:
        return self.subject.capitalize()

    @property
    def when_done(self) -> str:
        return "It is published."

    def carry_out(self, tx: Tx, config: Config) -> None:
        """Queue the text that the cards were drawn from."""
        lifecycle.start(tx, self, State.PENDING)
        messages = in_messages(text_of(tx, self))
        for place, message in enumerate(messages, 1):
            outbox.publish(tx, self.terms.publish_to, self.id, *message, place=place, of=len(messages))
        outbox.draw_card(tx, self.id, len(self.terms.stages) - 1)

    def confirm(self, tx: Tx, config: Config, by: str) -> None:
        succeed(tx, config, self.id)


def text_of(tx: Tx, request: Request) -> str:
    return str(json.loads(texts.about(tx, request.id)["requested"])["text"])


def succeed(tx: Tx, config: Config, request_id: str) -> None:
    request = records.get_as(tx, Publication, request_id)
    audit.record(tx, "published", None, request, None, channel=request.terms.publish_to, **request.terms.audited)
    lifecycle.end(tx, config, request, State.DONE)


def fail(tx: Tx, config: Config, request_id: str, place: int, code: str) -> None:
    """Fail a publication. `place` is the number of the message that Slack refused."""
    what = "it" if place == 1 else f"all but the first {place - 1} of its messages"
    results.fail(tx, config, records.get(tx, request_id), f"Slack refused {what} ({code})")
