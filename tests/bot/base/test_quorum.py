from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from bot.base.quorum import Need, shortfall


@given(st.lists(st.builds(Need, st.integers(0, 2), st.sets(st.sampled_from("abcde"))), max_size=3))
def test_the_shortfall_is_the_seats_left_empty_by_the_best_seating(needs):
    seats = [need.people for need in needs for _ in range(need.votes)]
    seatings = permutations("abcde-", len(seats))
    empty = min(sum(person not in seat for person, seat in zip(order, seats, strict=True)) for order in seatings)
    assert shortfall(dict(enumerate(needs))).people == empty
