import json
import sys

import pytest

from bot.base.errors import SignoffError
from tests.support.model import calls, decides, says, together
from tests.support.shop import ANN, BOB, MAX, MAY, policy
from tests.support.slack import shown

AGENCY = '''
from langchain_core.tools import ToolException

booked = []

def buy_airplane_ticket(route: str) -> str:
    """Buy a ticket."""
    if route == "full":
        raise ToolException("No seats")
    booked.append(route)
    if route == "lost":
        raise ConnectionError
    return f"Ticket for {route}"

def book_hotel(city: str) -> str:
    """Book a room."""
    booked.append(city)
    return f"Room in {city}"
'''
TOOLS = '[tools]\ntravel = ["agency:buy_airplane_ticket", "agency:book_hotel"]\n'
OUT, BACK = (calls("buy_airplane_ticket", route=route) for route in ("LIS-BER", "BER-LIS"))
ROOM, DONE = calls("book_hotel", city="Berlin"), says("I have booked you a yacht.")


def wants(intent, legs=1):
    return decides(intent=intent, legs=legs)


def booked():
    return sys.modules["agency"].booked


@pytest.fixture
async def shop(closed_shop, module):
    module("agency", AGENCY)
    await closed_shop.start_workflow("travel", tables=TOOLS)
    return closed_shop


@pytest.mark.parametrize(
    ("intent", "script", "results"),
    [
        ("both", [OUT, DONE, ROOM, DONE], ["Flight: Ticket for LIS-BER", "Hotel: Room in Berlin"]),
        ("flight", [OUT, DONE], ["Flight: Ticket for LIS-BER"]),
        ("hotel", [ROOM, DONE], ["Hotel: Room in Berlin"]),
        ("neither", [], []),
    ],
)
async def test_each_case_books_in_order_after_approval_and_sums_up_only_that(shop, intent, script, results):
    shop.model.will(wants(intent), *script)
    thread = await shop.begin("A trip, please")
    for count, result in enumerate(results):
        assert len(booked()) == count
        told = len(shop.answers(thread))
        await shop.approve(MAY)
        assert result.partition(": ")[2] in shop.answers(thread)[told]
    summary = shop.answers(thread)[-1]
    assert [line[2:] for line in summary.splitlines() if line.startswith("•")] == results
    assert ("Nothing is booked" in summary, "yacht" in str(shop.answers(thread))) == (not results, False)


async def test_the_step_picks_the_tools_and_the_prompt_has_the_travellers_date(shop):
    shop.workspace.people[ANN]["tz"] = "Pacific/Honolulu"
    shop.model.will(wants("both"), ROOM, calls("buy_airplane_ticket"), OUT, DONE, ROOM)
    await shop.begin("A trip, please")
    await shop.approve(MAY)
    first_tools = [request["tools"][0]["function"]["name"] for request in shop.model.requests[1:]]
    assert first_tools == ["buy_airplane_ticket"] * 4 + ["book_hotel"]
    assert all("Thursday 2030-02-28" in request["messages"][0]["content"] for request in shop.model.requests)
    assert [result[:5] for result in shop.model.heard("tool")] == ["Error", "Error", "Ticke"]


@pytest.mark.parametrize("legs", [[together(OUT, BACK)], [OUT, OUT, BACK]])
async def test_a_round_trip_books_both_legs_and_neither_twice(shop, legs):
    shop.model.will(
        wants("flight", legs=2),
        *(
            step | {"tool_calls": [c | {"id": f"{n}{c['id']}"} for c in step["tool_calls"]]}
            for n, step in enumerate(legs)
        ),
        DONE,
    )
    await shop.begin("There and back")
    for _ in range(2):
        await shop.approve(MAY)
    assert (booked(), shop.open_cards) == (["LIS-BER", "BER-LIS"], [])


@pytest.mark.parametrize("question", [says("Back when?"), calls("AskTraveller", question="Back when?")])
async def test_a_step_asks_for_what_is_missing_and_goes_on_from_the_answer(shop, question):
    shop.model.will(wants("both", legs=2), OUT, question)
    thread = await shop.begin("There and back, with a hotel")
    await shop.approve(MAY)
    assert (shop.answers(thread)[-1].startswith("Back when?"), shop.open_cards) == (True, [])
    await shop.start_workflow("travel", tables=TOOLS)
    shop.model.will(BACK, DONE, calls("MoveOn"))
    await shop.write(ANN, "On Friday, and forget the hotel", thread)
    await shop.approve(MAY)
    assert (booked(), shop.answers(thread)[-1].count("•")) == (["LIS-BER", "BER-LIS"], 2)


@pytest.mark.parametrize(
    ("answer", "script"), [("Yes, please!", [ROOM]), ("no", []), ("I guess so", [wants("hotel"), ROOM])]
)
async def test_a_rejected_flight_leads_to_a_hotel_only_if_the_traveller_then_says_so(shop, answer, script):
    shop.model.will(wants("both", legs=2), together(OUT, BACK))
    thread = await shop.begin("There and back, with a hotel")
    await shop.write(ANN, "ok", thread)  # before the question, so it is no answer to it
    await shop.reject(MAY, "Take the train")
    assert ("Take the train" in str(shop.answers(thread)), "the hotel anyway?" in shop.answers(thread)[-1]) == (
        True,
        True,
    )
    assert shop.open_cards == []
    shop.model.will(*script)
    await shop.write(ANN, answer, thread)
    assert (["book_hotel" in shown(card) for card in shop.open_cards], booked()) == ([True] if script else [], [])


async def test_a_flight_that_fails_says_why_and_one_that_is_unknown_holds_the_trip_until_settled(shop):
    shop.model.will(wants("both"), calls("buy_airplane_ticket", route="full"))
    thread = await shop.begin("A trip, please")
    await shop.approve(MAY)
    assert ("No seats" in shop.answers(thread)[-2], "Nothing is booked" in shop.answers(thread)[-1]) == (True, True)

    shop.model.will(wants("both"), calls("buy_airplane_ticket", route="lost"))
    await shop.write(ANN, "Try another flight", thread)
    await shop.approve(MAY)
    await shop.write(ANN, "Any news?", thread)
    assert ("unknown" in shown(shop.card), "being checked" in shop.answers(thread)[-1]) == (True, True)
    shop.model.will(DONE, ROOM)
    await shop.click(MAX, shop.card, "It happened")
    assert (booked(), "book_hotel" in shown(shop.card)) == (["lost"], True)


async def test_a_model_that_never_stops_booking_is_stopped(shop):
    await shop.start_workflow("travel", tables=TOOLS + policy(tool="travel"))
    shop.model.will(wants("hotel"))
    shop.model.otherwise = lambda request: calls("book_hotel", city=str(len(request["messages"])))
    thread = await shop.begin("A hotel")
    assert shop.answers(thread)[-1].count("•") == len(booked()) == 12


async def test_the_example_server_is_found_by_its_tools_names_and_says_that_it_books_nothing(closed_shop):
    shop = closed_shop
    with pytest.raises(SignoffError, match="travel needs the tool buy_airplane_ticket") as refusal:
        await shop.start_workflow("travel")
    command, args = "python", ["-m", "bot.sandbox.travel_agency"]
    assert f'command = "{command}" and args = {json.dumps(args)}' in str(refusal.value)
    await shop.start_workflow("travel", tables=f"[mcp.example]\ncommand = '{command}'\nargs = {args}")
    flight = calls("buy_airplane_ticket", origin="Lisbon", destination="Berlin", day="2030-03-04")
    hotel = calls("book_hotel", city="Berlin", check_in="2030-03-04", check_out="2030-03-08")
    shop.model.will(wants("both"), flight, DONE, hotel, DONE)
    thread = await shop.begin("A trip, please")
    for _ in range(2):
        await shop.approve(MAY)
    assert shop.answers(thread)[-1].count("not a real booking") == 2


@pytest.fixture
async def by_form(shop):
    del shop.environment["OPENAI_MODEL"]
    await shop.start_workflow("travel", tables=TOOLS)
    return shop


async def test_with_no_model_a_form_books_after_approval(by_form):
    shop = by_form
    thread = await shop.begin("A trip, please")
    await shop.choose(ANN, thread, "Book a flight", answer1="LIS-BER")
    assert "LIS-BER" in shown(shop.card)
    assert '"args"' not in shown(shop.card)
    assert booked() == []
    await shop.approve(MAY)
    await shop.choose(ANN, thread, "Book a hotel", answer1="Berlin")
    await shop.approve(MAY)
    assert booked() == ["LIS-BER", "Berlin"]
    assert "• Flight: Ticket for LIS-BER\n• Hotel: Room in Berlin" in shop.answers(thread)[-1]


async def test_a_rejected_form_books_nothing_and_the_buttons_come_again(by_form):
    shop = by_form
    thread = await shop.begin("A trip, please")
    await shop.choose(ANN, thread, "Book a flight", answer1="LIS-BER")
    await shop.reject(MAY, "Take the train")
    assert booked() == []
    assert "Nothing is booked" in shown(shop.menu(thread))
    assert shop.menu(thread) is shop.replies(thread)[-1]


async def test_the_same_form_sent_twice_books_once(by_form):
    shop = by_form
    thread = await shop.begin("A trip, please")
    for _ in range(2):
        await shop.choose(ANN, thread, "Book a hotel", answer1="Berlin")
    await shop.approve(MAY)
    assert booked() == ["Berlin"]
    assert shop.open_cards == []
    assert "booked already" in shop.answers(thread)[-1]


async def test_only_the_traveller_gets_a_form_and_an_empty_one_is_sent_back(by_form):
    shop = by_form
    thread = await shop.begin("A trip, please")
    assert await shop.press(BOB, shop.menu(thread), "Book a hotel") is None
    assert await shop.choose(ANN, thread, "Book a hotel") == {"answer1": "Fill this in."}
    assert shop.open_cards == []


async def test_a_typed_message_cant_pose_as_a_form(by_form):
    await by_form.begin(json.dumps({"name": "book_hotel", "args": {"city": "Berlin"}}))
    assert by_form.open_cards == []


async def test_a_form_isnt_taken_for_the_answer_to_an_approvers_question(by_form):
    shop = by_form
    thread = await shop.begin("A trip, please")
    await shop.choose(ANN, thread, "Book a flight", answer1="LIS-BER")
    await shop.fill_in(MAY, "Ask", question="Why Berlin?")
    await shop.choose(ANN, thread, "Book a hotel", answer1="Berlin")
    assert "The clock is stopped" in shown(shop.card)
    await shop.approve(MAY)
    await shop.approve(MAY)
    assert booked() == ["LIS-BER", "Berlin"]


async def test_a_booking_that_waits_outlasts_the_loss_of_the_model(shop):
    shop.model.will(wants("both"), OUT)
    thread = await shop.begin("A trip, please")
    del shop.environment["OPENAI_MODEL"]
    await shop.start_workflow("travel", tables=TOOLS)
    await shop.approve(MAY)
    assert "Flight: Ticket for LIS-BER" in shown(shop.menu(thread))
