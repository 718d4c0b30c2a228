import json
import sys

import pytest

from bot.base.errors import SignoffError
from tests.support.shop import ADMIN, ANN, BOB, DIRECTOR, EVE, MAX, MAY, policy
from tests.support.slack import APPROVALS, FLOW, markup, shown

IMPORTS = """
import asyncio, dataclasses, itertools, operator
from typing import Annotated, TypedDict
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Send, interrupt
from graphs.sign_off import Decision, run_tool

ran = []

def say(text):
    return {"messages": [("assistant", str(text))]}

def asks(question):
    def node(state):
        decision = interrupt(question, response_schema=Decision)
        ran.append((question, decision["approved"]))
        return say(vars(decision))
    return node

def line(*nodes, state=MessagesState):
    return StateGraph(state).add_sequence([(f"n{i}", node) for i, node in enumerate(nodes)]).add_edge(START, "n0")

def fan(*nodes):
    graph = StateGraph(MessagesState)
    for i, node in enumerate(nodes):
        graph.add_node(f"n{i}", node).add_edge(START, f"n{i}")
    return graph
"""
ECHO = """
def echo(state):
    said = state["messages"][-1].text
    return say(f"{said}: {interrupt(said, response_schema=bool)}")

graph = line(echo)
"""


@pytest.fixture
def shop(closed_shop):
    return closed_shop


@pytest.fixture
def bind(shop, module):
    async def bind(source, **changes):
        module("mine", IMPORTS + source)
        await shop.start_workflow("mine:graph", **changes)
        return sys.modules["mine"].ran

    return bind


async def test_an_interrupt_is_a_card_and_the_decision_resumes_it_after_a_restart(shop, bind):
    ran = await bind("graph = line(asks({'question': 'Deploy <!here> 42?'})).compile(InMemorySaver())")
    thread = await shop.begin("Ship it")
    card = shop.card
    assert ("Deploy <!here> 42?" in shown(card), "<!here>" in markup(card)) == (True, False)
    assert ("waiting for approval" in shop.answers(thread)[0], "Deploy" in shop.answers(thread)[0]) == (True, False)
    await shop.start_workflow("mine:graph")
    for user in (MAY, MAX):
        await shop.approve(user, card)
    assert shop.answers(thread)[1:] == [str({"approved": True, "reviewer": MAY, "reason": ""})]
    assert (len(ran), len(shop.posts(APPROVALS)), shop.query("SELECT * FROM runs")) == (1, 1, [])


async def test_rejection_expiry_and_withdrawal_all_resume_a_declared_decision(shop, bind):
    await bind("graph = line(asks('Deploy?'))")
    rejected = await shop.begin("Ship it")
    await shop.reject(MAY, "Not on Friday")
    assert shop.answers(rejected)[-1] == str({"approved": False, "reviewer": MAY, "reason": "Not on Friday"})

    expired, withdrawn = await shop.begin("Ship it"), await shop.begin("Ship it")
    await shop.write(ANN, "Withdraw my request", withdrawn)
    for _ in range(2):
        await shop.wait(days=1)
    assert "'approved': False, 'reviewer': None, 'reason': 'It was withdrawn" in shop.answers(withdrawn)[-1]
    assert "'approved': False, 'reviewer': None, 'reason': 'It expired" in shop.answers(expired)[-1]
    assert (len(shop.audit("escalated")), shop.tickets(), shop.open_cards) == (1, [], [])


@pytest.mark.parametrize(
    "source",
    [
        "graph = fan(asks('Alpha'), asks('Beta'), asks('Gamma'))",
        "graph = fan(fan(asks('Alpha'), line(asks('Beta')).compile()).compile(), asks('Gamma'))",
        "inner = fan(asks('Alpha'), asks('Beta')).compile()\n"
        "graph = fan(lambda s: {'x': inner}['x'].invoke(s), asks('Gamma'))",
        "graph = StateGraph(MessagesState).add_node('n', lambda q: asks(q)(None))\n"
        "graph.add_conditional_edges(START, lambda _: [Send('n', q) for q in ('Alpha', 'Beta', 'Gamma')])",
    ],
)
async def test_parallel_and_nested_interrupts_each_get_a_card_and_a_click_decides_only_its_own(shop, bind, source):
    ran = await bind(source)
    thread = await shop.begin("Go")
    await shop.approve(MAY, shop.card_with("Beta"))
    assert (ran, len(shop.open_cards)) == ([("Beta", True)], 2)
    await shop.reject(MAY, card=shop.card_with("Gamma"))
    await shop.approve(MAY, shop.card_with("Alpha"))
    assert ran == [("Beta", True), ("Gamma", False), ("Alpha", True)]
    assert (len(shop.posts(APPROVALS)), sum("reviewer" in answer for answer in shop.answers(thread))) == (3, 1)


async def test_two_interrupts_in_one_node_are_two_decisions(shop, bind):
    await bind(
        "graph = line(line(lambda state: say([interrupt('Sure?', response_schema=bool) for _ in range(2)])).compile())"
    )
    thread = await shop.begin("Go")
    first = shop.card
    await shop.approve(MAY, first)
    await shop.approve(MAX, first)
    await shop.reject(MAX)
    assert shop.answers(thread)[-1] == "[True, False]"


async def test_a_paused_node_that_comes_to_ask_something_else_gets_a_new_card(shop, bind):
    ran = await bind("price = itertools.count(1)\ngraph = fan(asks('Alpha'), lambda s: asks(f'Pay {next(price)}')(s))")
    await shop.begin("Go")
    old = shop.card_with("Pay 1")
    await shop.approve(MAY, shop.card_with("Alpha"))
    await shop.approve(MAY, old)
    assert (ran, "Pay 2" in shown(shop.card)) == ([("Alpha", True)], True)


async def test_messages_wait_their_turn_in_order_and_the_writer_is_told(shop, bind):
    await bind(ECHO)
    thread = await shop.begin("one")
    for text in ("two", "three"):
        await shop.write(ANN, text, thread)
    await shop.write(BOB, "mine too", thread)
    assert ("once that is decided" in shop.answers(thread)[-1], "someone else's" in shop.whispers(BOB)[0]) == (
        True,
        True,
    )
    await shop.start_workflow("mine:graph")
    await shop.approve(MAY)
    await shop.reject(MAY)
    await shop.approve(MAY)
    replies = [
        answer for answer in shop.answers(thread) if "From our records" not in answer and "request" not in answer
    ]
    assert replies == ["one: True", "two: False", "three: True"]


async def test_the_answer_to_an_approvers_question_goes_to_the_card_and_starts_no_run(shop, bind):
    await bind(ECHO)
    thread = await shop.begin("one")
    card = shop.card
    await shop.fill_in(MAY, "Ask", question="Why now?")
    await shop.write(ANN, "It is urgent", thread)
    await shop.approve(MAY)
    assert ("It is urgent" in shop.answers(card)[-1], shop.answers(thread)[-1], shop.open_cards) == (
        True,
        "one: True",
        [],
    )


async def test_a_policy_on_the_workflow_sets_its_stages_and_nobody_decides_their_own(shop, bind):
    rules = policy([MAY, MAX], [DIRECTOR], tool="mine:graph", when='value == "prod"') + policy(tool="mine:graph")
    await bind(ECHO, tables=rules)
    assert shop.answers(await shop.begin("staging")) == ["staging: True"]
    thread = await shop.begin("prod", user=MAY)
    for user in (MAY, MAX, DIRECTOR):
        assert "True" not in shop.answers(thread)[-1]
        await shop.approve(user)
    assert (shop.answers(thread)[-1], "own request" in shop.whispers(MAY)[0]) == ("prod: True", True)


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        ("lambda state: 1 / 0", "an unexpected fault"),
        ("hang", "no answer in time"),
        ("cancel", "a step that was cancelled"),
        ("lambda state: interrupt('x' * 200_000)", "more text than"),
        ("lambda state: [run_tool('nothing', {}) for _ in range(200)]", "more than 100 times"),
    ],
)
async def test_one_that_fails_tells_its_thread_and_harms_no_other(shop, bind, node, cause):
    await bind(
        "async def hang(state):\n    await asyncio.Event().wait()\n"
        "async def cancel(state):\n    raise asyncio.CancelledError\n"
        "graph = StateGraph(MessagesState).add_node('ask', asks('Deploy?'))\n"
        f"graph.add_node('bad', {node}).add_conditional_edges(START, lambda state: state['messages'][-1].text)",
        limits='step_timeout = "3s"' if node == "hang" else "",
    )
    healthy, broken = await shop.begin("ask"), await shop.begin("bad")
    await shop.wait(minutes=5)
    assert [cause in answer for answer in shop.answers(broken)] == [True]
    assert [cause in told for told in shop.direct_messages(ADMIN)] == [True]
    await shop.approve(MAY)
    await shop.write(ANN, "ask", broken)
    assert ("True" in shop.answers(healthy)[-1], "Deploy?" in shown(shop.card)) == (True, True)


async def test_a_failure_withdraws_the_cards_that_could_lead_nowhere(shop, bind):
    await bind("graph = fan(asks('Alpha'), lambda state: interrupt('Beta') / 0)")
    thread = await shop.begin("Go")
    await shop.approve(MAY, shop.card_with("Beta"))
    assert ("an unexpected fault" in shop.answers(thread)[-1], shop.open_cards) == (True, [])


async def test_slow_sync_nodes_dont_hold_up_each_other(shop, bind):
    await bind("import threading\neveryone = threading.Barrier(40)\ngraph = line(lambda state: say(everyone.wait(20)))")
    threads = [shop.compose(ANN, "Go", channel=FLOW) for _ in range(40)]
    await shop.deliver(*threads)
    await shop.settle()
    assert {shop.answers(thread)[0] for thread in threads} == set(map(str, range(40)))


async def test_an_approval_here_isnt_the_first_refund_since_a_link(shop, bind):
    await bind(ECHO)
    await shop.command(ADMIN, f"link <@{EVE}> ann@example.com")
    await shop.begin("one", user=EVE)
    await shop.approve(MAY)
    await shop.ask_refund(5, user=EVE)
    assert "first payment since" in shown(shop.card)


async def test_an_endless_graph_is_stopped(shop, bind):
    await bind("graph = line(lambda state: None).add_edge('n0', 'n0')", limits="steps_per_run = 5")
    assert "too many steps" in shop.answers(await shop.begin("Go"))[0]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("graph = 1 / 0", "ZeroDivisionError"),
        ("import nowhere", "No module named 'nowhere'"),
        ("def (", "SyntaxError.*line"),
        ("raise SystemExit", "exits when it is imported"),
        ("other = 1", "no attribute 'graph'"),
        ("graph = asks", "it is a function"),
        ("graph = StateGraph(MessagesState)", "entrypoint"),
        ("graph = line(asks(1), state=TypedDict('S', {'x': int}))", "no `messages`"),
        ("graph = line(line(asks(1)).compile(interrupt_before=['n0']))", "Call interrupt"),
    ],
)
async def test_one_that_fails_to_load_stops_the_start_with_the_cause(bind, source, cause):
    with pytest.raises(SignoffError, match=f"mine:graph can't be loaded.*{cause}"):
        await bind(source)


async def test_a_module_that_an_installed_one_hides_is_named(shop, module):
    module("graphs", IMPORTS + ECHO)
    with pytest.raises(SignoffError, match="also named graphs"):
        await shop.start_workflow("graphs:graph")


async def test_its_own_classes_and_a_subgraphs_memory_outlast_pauses_and_runs(shop, bind):
    await bind("""
@dataclasses.dataclass
class Build:
    number: int

class Counted(MessagesState):
    builds: Annotated[list[Build], operator.add]

def tell(state):
    interrupt("Go?")
    return say([build.number for build in state["builds"]])

graph = line(line(lambda state: {"builds": [Build(7)]}, tell, state=Counted).compile(checkpointer=True))
""")
    thread = await shop.begin("Go")
    await shop.approve(MAY)
    await shop.write(ANN, "Again", thread)
    await shop.approve(MAY)
    assert shop.answers(thread)[1::2] == ["[7]", "[7, 7]"]


@pytest.mark.parametrize(
    ("channel", "counts"),
    [
        ("list", ["1", "1", "1"]),
        ("Annotated[list, operator.add]", ["1", "3", "5"]),
        ("Annotated[list, DeltaChannel(lambda old, new: sum(new, old))]", ["1", "3", "5"]),
    ],
)
async def test_messages_may_be_any_kind_of_channel(shop, bind, channel, counts):
    await bind(f"""
from langgraph.channels import DeltaChannel
graph = line(lambda state: say(len(state["messages"])), state=TypedDict("S", {{"messages": {channel}}}))
""")
    thread = await shop.begin("One")
    for text in ("Two", "Three"):
        await shop.write(ANN, text, thread)
    assert shop.answers(thread) == counts


async def test_a_long_value_is_whole_in_the_cards_thread_and_a_long_reply_is_a_file(shop, bind):
    value = {"steps": list(range(4000))}
    await bind("graph = line(lambda state: interrupt({'steps': list(range(4000))}) and say('word ' * 5000 + 'end'))")
    thread = await shop.begin("Go")
    assert json.dumps(value).split() == " ".join(shop.answers(shop.card)).split()[2:]
    assert "Approve" not in shown(await shop.home(MAY))
    await shop.approve(MAY)
    assert shop.files(thread) == [("reply.txt", "word " * 5000 + "end")]


async def test_it_can_have_signoff_run_only_the_tools_that_it_was_given(shop, bind):
    ran = await bind(
        '''
def restart(service: str, customer_id: str) -> str:
    """Restart it."""
    ran.append((service, customer_id))
    return "Up again"

def node(state):
    refund = run_tool("apply_refund", {"order_id": "A-1", "amount": 1})
    return say([refund["state"], run_tool("restart", {"service": "web", "customer_id": "UBOB"})["result"]])

graph = line(node)
''',
        tables='[tools]\n"mine:graph" = ["mine:restart"]',
    )
    thread = await shop.begin("Go")
    await shop.approve(MAY)
    assert (ran, shop.answers(thread)[-1], shop.paid()) == ([("web", ANN)], "['invalid', 'Up again']", {})


async def test_a_thread_stays_with_the_workflow_that_it_began_with(shop, bind):
    await bind(ECHO)
    thread = await shop.begin("one")
    await shop.edit(channels=f'{FLOW} = "support"')
    await shop.approve(MAY)
    await shop.write(ANN, "Where is A-1?", thread)
    assert ["taken out of use" in answer for answer in shop.answers(thread)] == [False, True, True]


async def test_a_file_is_explained_and_an_empty_ending_isnt_silent(shop, bind):
    await bind("graph = line(lambda state: None)")
    thread = await shop.write(ANN, "", channel=FLOW, files=[{"name": "plan.pdf"}], subtype="file_share")
    await shop.write(ANN, "Go", thread)
    assert shop.answers(thread) == [
        "I can't open files. Please paste the text into a message.",
        "It has ended, with nothing to say.",
    ]


@pytest.mark.parametrize("kind", ["def", "async def"])
async def test_a_graph_that_a_node_invokes_without_await_has_its_steps_committed(shop, bind, kind):
    await bind(f"""
import sqlite3

def count(state):
    with sqlite3.connect("file:{shop.folder}/data/signoff.checkpoints.db?mode=ro", uri=True) as file:
        return say(file.execute("SELECT count(*) > 0 FROM checkpoints WHERE checkpoint_ns <> ''").fetchone())

inner = line(lambda state: say("Inner"), count).compile()

{kind} outer(state):
    return inner.invoke(state)

graph = line(outer)
""")
    assert shop.answers(await shop.begin("Go")) == ["(1,)"]


async def test_a_run_that_outages_keep_repeating_is_given_up_and_the_admins_hear_of_each(shop, bind, monkeypatch):
    monkeypatch.setattr("bot.store.sqlite_writer.LOCK_WAIT_SECONDS", 0.01)
    ran = await bind(f"""
import sqlite3

other = sqlite3.connect("{shop.folder}/data/signoff.checkpoints.db", check_same_thread=False)

def lock_it(state):
    ran.append(other.execute("BEGIN IMMEDIATE"))
    return say("Done")

graph = line(lock_it)
""")
    for _ in range(2):
        thread = await shop.begin("Go")
        for _ in range(7):
            sys.modules["mine"].other.rollback()
            await shop.wait(seconds=2)
        assert "cut short 5 times" in shop.answers(thread)[0]
    assert len(ran) == 10
    assert ["cut short 5 times" in told for told in shop.direct_messages(ADMIN)] == [True, True]
