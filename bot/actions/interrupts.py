"""The kinds of request on which a graph acts itself. Signoff only tells it the decision."""

from bot.actions.call import Call
from bot.approvals.states import State
from bot.config import names


class GraphCall(Call):
    """A call that the graph makes once it has been approved."""

    kind = "graph_call"

    @property
    def when_done(self) -> str:
        return "The workflow goes on."

    @property
    def told_as(self) -> str:
        return "approved" if self.state == State.DONE else super().told_as  # Signoff doesn't see what comes of it


class PlainInterrupt(GraphCall):
    """An interrupt that names no tool. Its workflow's name stands in for one."""

    kind = "plain_interrupt"
    verb = "Go on with"
    is_question = True

    @property
    def name(self) -> str:
        return names.of_workflow(self.tool)
