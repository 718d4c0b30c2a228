"""The kinds of request on which a graph acts itself. Signoff only tells it the decision."""

from bot.actions.action import Action
from bot.config import names


class GraphCall(Action):
    """A call that the graph makes once it has been approved."""

    kind = "graph_call"

    @property
    def when_done(self) -> str:
        return "The workflow goes on."


class PlainInterrupt(GraphCall):
    """An interrupt that names no tool. Its workflow's name stands in for one."""

    kind = "plain_interrupt"
    verb = "Go on with"
    is_question = True

    @property
    def subject(self) -> str:
        return names.of_workflow(self.tool)
