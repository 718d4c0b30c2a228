"""The agents' tools. Each is its arguments, as the model sees them, and what a call does to the turn."""

import json
import re
import unicodedata
import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Annotated, Any, ClassVar

from langchain_core.messages import ToolCall
from langchain_core.utils.function_calling import convert_to_openai_function
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, WithJsonSchema, create_model

from graphs.desk.history import since_customer
from graphs.desk.keywords import asks_to_change
from graphs.desk.state import DeskState, Handoff, Message, written_by_customer
from graphs.desk.turn import (
    CallProposal,
    CreditProposal,
    Priority,
    RefundProposal,
    TicketProposal,
    Turn,
    WaitingRequest,
)
from graphs.refusal import Refusal

NOTE_CHARACTERS = 1000
ORDER_ID_CHARACTERS = 100
ARGUMENT_CHARACTERS = 2500
CALLS_IN_A_ROW, MOST_CALLS_AT_ONCE = 3, 10
SUBMITTED = "Submitted, not done. You will be given its result."
TRANSFER = "transfer_to_"
FUNCTION_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")

Note = Annotated[str, AfterValidator(lambda text: text[:NOTE_CHARACTERS])]
OrderId = Annotated[str, Field(min_length=1, max_length=ORDER_ID_CHARACTERS, description="As the customer wrote it")]
RequestId = Annotated[str, Field(min_length=1, max_length=ORDER_ID_CHARACTERS, description="Such as R-7K3M9QAB")]
Amount = Annotated[
    Decimal,
    Field(gt=-(10**12), lt=10**12),
    WithJsonSchema({"type": "number", "description": "In the order's currency, such as 19.99"}),
]


class ToolError(Exception):
    """A call that did nothing. The model is told why, and may try again."""


@dataclass
class Step:
    """The tool calls of one model answer or of one button, and what they add to the conversation's state."""

    state: DeskState
    turn: Turn
    tools: Mapping[str, type["Tool"]]
    orders: list[str] = field(default_factory=list)
    handoff: Handoff | None = None
    calls_made: int = 0

    @property
    def closing_words(self) -> str | None:
        """The words that the history shows as the desk's answer, if the turn ends with no more from the model.

        The customer gets a fuller one, which is written from the records once the turn is committed.
        """
        turn = self.turn
        if turn.proposed.stalled or turn.proposed.wants_person:
            return "A person will follow up."
        if self.handoff:
            return None
        if turn.asks_for_refund:  # a model may say this again, and then the records are drawn under it
            return "The records show where the refund stands."
        if turn.proposed.calls:
            return "You will hear the outcome here."
        if turn.proposed.withdrawals:
            return "The records show what came of it."
        if turn.proposed.ticket:
            return "A person will follow up on the ticket."
        return "Which order do you mean?" if turn.asks_which_of_all else None

    async def answer(self, call: ToolCall) -> Message:
        result = await self.run(call)
        awaits = {"awaits": vars(self.turn.proposed.calls[-1])} if result == SUBMITTED else {}
        return {"role": "tool", "tool_call_id": call["id"], "content": result, **awaits}

    async def run(self, call: ToolCall) -> str:
        try:
            self.calls_made += 1
            if self.calls_made > MOST_CALLS_AT_ONCE:
                raise ToolError("too many calls at once. This one was not made.")
            names = {_function_name(name, self.tools): name for name in self.tools}
            if (name := names.get(call["name"])) is None:
                raise ToolError(f"there is no such tool. Yours are: {', '.join(names)}.")
            return await self.tools[name].model_validate(call["args"]).run(self, name)
        except ValidationError as error:
            return f"Error: nothing was done. {problems_in(error)}."
        except ToolError as error:
            return f"Error: {error}"

    def require_named(self, reference: str) -> None:
        """Raise ToolError unless the customer brought up this order, because the whole channel reads a thread."""
        if self.turn.choice:
            return
        number = re.compile(rf"(?<!\d){re.escape(_number_in(reference))}(?!\d)", re.I)
        written = [unicodedata.normalize("NFKC", text) for text in written_by_customer(self.state)]
        if (unknown := self.turn.found.unknown_number) and not number.search("".join(written[-1:])):
            raise ToolError(f"the customer wrote {unknown}, which is no order of theirs. Ask which order they mean.")
        if reference not in self.state["orders"] and not any(map(number.search, written)):
            raise ToolError("the customer has not named this order. Ask them for the order number.")

    def waiting(self, reference: str) -> WaitingRequest | None:
        """Find a waiting request by its id, its order's id or the number in that, if only one fits."""
        typed = reference.strip("# ").lower()
        found = [
            request
            for request in self.turn.found.waiting
            if typed in (request.id.lower(), (order := (request.order_id or "").lower()).strip("# "), _number_in(order))
        ]
        return found[0] if len(found) == 1 else None

    def require_waiting(self, reference: str) -> WaitingRequest:
        if (waiting := self.waiting(reference)) is None:
            self.turn.proposed.refusals.append(Refusal("not_waiting"))
            ids = ", ".join(request.id for request in self.turn.found.waiting) or "none"
            raise ToolError(f"no such request is waiting. These are: {ids}.")
        return waiting

    async def propose(self, refund: RefundProposal) -> str:
        verdict = await self.turn.records.check_refund(refund.order_id, refund.amount, refund.replaces)
        if not isinstance(verdict, str):
            self.turn.proposed.refusals.append(verdict)
            self.orders += [verdict.order_id] if verdict.order_id else []
            raise ToolError(f"nothing was requested. {self.turn.records.explain(verdict)}")
        if any(earlier.order_id == verdict for earlier in self.turn.proposed.refunds):
            raise ToolError("one refund per order at a time. Only the first was requested.")
        self.turn.proposed.refunds.append(replace(refund, order_id=verdict))
        self.orders.append(verdict)
        return "Submitted, not paid. The records will show what comes of it."


def problems_in(error: ValidationError) -> str:
    return "; ".join(": ".join([*map(str, problem["loc"][:1]), problem["msg"]]) for problem in error.errors())


def _number_in(reference: str) -> str:
    return str(max(re.findall(r"\d+", reference), key=len, default=reference))


class Tool(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    async def run(self, step: Step, name: str) -> str:
        raise NotImplementedError


class LookupOrder(Tool):
    """Get the status, total and tracking number of one of the customer's orders."""

    order_id: OrderId

    async def run(self, step: Step, name: str) -> str:
        step.require_named(self.order_id)
        found = await step.turn.records.orders(self.order_id)
        if not found:
            raise ToolError("no such order was found on this customer's account.")
        if len(found) > 1:
            raise ToolError(f"ask the customer which they mean: {', '.join(order.order_id for order in found)}.")
        step.orders.append(found[0].order_id)
        return found[0].description


class ListOrders(Tool):
    """Send the customer a private list of their orders. You won't see it."""

    async def run(self, step: Step, name: str) -> str:
        step.turn.proposed.lists_orders = True
        return "The list goes to the customer privately."


class ApplyRefund(Tool):
    """Ask for a refund on one of the customer's orders. A person may have to approve it."""

    order_id: OrderId
    amount: Amount
    reason: Note = Field(description="Why, in the customer's own terms")

    async def run(self, step: Step, name: str) -> str:
        step.require_named(self.order_id)
        # Asking again gets the status. But a small model may well use this tool for a change.
        waiting = step.waiting(self.order_id)
        is_change = waiting and (waiting.id in step.turn.proposed.withdrawals or asks_to_change(step.turn.said))
        replaces = waiting.id if waiting and is_change and not step.turn.choice else None
        return await step.propose(RefundProposal(self.order_id, self.amount, self.reason, replaces))


class ChangeRefund(Tool):
    """Change the amount of a refund that is waiting for approval, because the customer asks for that."""

    request_id: RequestId
    amount: Amount
    reason: Note = Field(description="Why, in the customer's own terms")

    async def run(self, step: Step, name: str) -> str:
        waiting = step.require_waiting(self.request_id)
        if waiting.order_id is None:
            raise ToolError("that request isn't a refund. Withdraw it, and make a new one.")
        return await step.propose(RefundProposal(waiting.order_id, self.amount, self.reason, waiting.id))


class WithdrawRequest(Tool):
    """Withdraw a request that is waiting for approval, because the customer no longer wants it."""

    request_id: RequestId

    async def run(self, step: Step, name: str) -> str:
        step.turn.proposed.withdrawals.append(step.require_waiting(self.request_id).id)
        return "Submitted. The records will show what comes of it."


class CreateTicket(Tool):
    """Open a ticket, so that a person follows up."""

    summary: Note = Field(min_length=1, description="All that the person needs to know")
    priority: Priority

    async def run(self, step: Step, name: str) -> str:
        if step.turn.proposed.ticket:
            raise ToolError("one ticket at a time. Only the first was opened.")
        step.turn.proposed.ticket = TicketProposal(self.summary, self.priority)
        return "Opened."


class CallPerson(Tool):
    """Ask a person to take over, because the customer wants one."""

    async def run(self, step: Step, name: str) -> str:
        step.turn.proposed.wants_person = True
        return "A person has been asked."


class TeamsTool(Tool):
    """The base of a tool that a team has added. It runs after the turn, and only with the approval that it needs."""

    proposes: ClassVar[type[CallProposal]] = CallProposal

    async def run(self, step: Step, name: str) -> str:
        arguments = self.model_dump(mode="json")
        if len(json.dumps(arguments, ensure_ascii=False)) > ARGUMENT_CHARACTERS:
            raise ToolError(f"nothing was done. The arguments are over {ARGUMENT_CHARACTERS} characters.")
        if step.turn.proposed.calls:
            raise ToolError("one such call at a time. Only the first was submitted.")
        # Each result gives the agent another turn, so this is what keeps it from going on for ever.
        made = sum("awaits" in message for message in since_customer(step.state["messages"]))
        if made >= CALLS_IN_A_ROW or not step.turn.found.may_call_teams_tools:
            raise ToolError("no more such calls until the customer has written again. Answer them now.")
        if refusal := step.turn.records.check_call(call := self.proposes(name, arguments)):
            step.turn.proposed.refusals.append(refusal)
            raise ToolError(f"nothing was requested. {step.turn.records.explain(refusal)}")
        step.turn.proposed.calls.append(call)
        return SUBMITTED


class LookupBilling(Tool):
    """Get the subscription, the credit balance and the latest invoices. An invoice's number is an order's number."""

    async def run(self, step: Step, name: str) -> str:
        facts, invoices = await step.turn.records.billing()
        step.turn.found.has_read_billing = True
        step.orders += [invoice.order_id for invoice in invoices]
        return "\n".join([*facts, *(invoice.description for invoice in invoices)])


class CreditBalance(TeamsTool):
    """Ask for credit that comes off the next invoices, in place of a refund. A person may have to approve it."""

    proposes = CreditProposal

    amount: Annotated[Decimal, WithJsonSchema({"type": "number", "description": "Such as 19.99"})]
    currency: str = Field(description="That of their invoices, such as USD")
    reason: Note = Field(description="Why, in the customer's own terms")


class Transfer(Tool):
    reason: Note
    summary: Note = Field(description="What the customer wants and what is known, so that they repeat nothing")

    async def run(self, step: Step, name: str) -> str:
        if step.handoff:
            raise ToolError("one handoff at a time. Only the first was made.")
        target = name.removeprefix(TRANSFER)
        step.handoff = Handoff(source=step.state["agent"], target=target, reason=self.reason, summary=self.summary)
        return f"The {target} agent has the conversation now."


TOOLS: dict[str, type[Tool]] = {
    "lookup_order": LookupOrder,
    "list_orders": ListOrders,
    "apply_refund": ApplyRefund,
    "create_ticket": CreateTicket,
    "call_person": CallPerson,
    "withdraw_request": WithdrawRequest,
    "change_refund": ChangeRefund,
}


def while_waiting(tools: Mapping[str, type[Tool]]) -> dict[str, type[Tool]]:
    """Add the tools for a customer's waiting request to an agent's. At other times they would only cost tokens."""
    added = ("withdraw_request", "change_refund") if "apply_refund" in tools else ("withdraw_request",)
    return {**tools, **{name: TOOLS[name] for name in added}}


def with_billing(tools: Mapping[str, type[Tool]]) -> dict[str, type[Tool]]:
    """Add the tools for an account that has a Stripe customer. A team's own tool of the same name comes first."""
    added: dict[str, type[Tool]] = {"lookup_billing": LookupBilling} if "lookup_order" in tools else {}
    added |= {"credit_balance": CreditBalance} if "apply_refund" in tools else {}
    return {**tools, **{name: tool for name, tool in added.items() if name not in tools}}


def transfer_to(handles: str) -> type[Tool]:
    return create_model("Transfer", __base__=Transfer, __doc__=f"Hand over to the agent for {handles}.")


def tool_schemas(tools: Mapping[str, type[Tool]]) -> list[dict[str, Any]]:
    functions = (
        convert_to_openai_function(tool) | {"name": _function_name(name, tools)} for name, tool in tools.items()
    )
    return [{"type": "function", "function": function} for function in functions]


def _function_name(name: str, others: Collection[str]) -> str:
    """Spell a tool's name in a way that every model's API takes. MCP also allows dots, and twice the length."""
    if FUNCTION_NAME.fullmatch(name):
        return name
    plain = _respelt(name)
    is_taken = plain in TOOLS or any(other != name and _respelt(other) == plain for other in others)
    return f"{plain[:55]}_{zlib.crc32(name.encode()):08x}" if is_taken or len(plain) > 64 else plain


def _respelt(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]|^(?=[0-9-])", "_", name)
