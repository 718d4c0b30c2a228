from decimal import Decimal
from pathlib import Path

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from bot.orders.importing.cells import read_amount
from tests.support.shop import MAY

HEADER = "order_id,email,total,currency,status,tracking_number,created_at"
CLEAN = f"""{HEADER}
#1008,ann@example.com,1234.50,EUR,in transit,0042,2026-03-02
1009,,1000,EUR,paid,,2026-03-25
"""


@pytest.fixture
def imported(cli):
    def run(content, fails=False):
        Path("orders.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        output = cli("orders", "import", "orders.csv", fails=fails)
        return output if fails else cli("orders", "list", "--json")

    return run


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("1234.50", "1234.50 €").encode("cp1252"),
        pytest.param((CLEAN + "\n" * 300_000 + "1009,,1000 €,EUR,paid").encode("cp1252"), id="a late euro sign"),
        CLEAN.replace(",", "\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        'Orders, as of "March\n\n' + CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN + CLEAN,
        CLEAN.replace("1234.50,EUR", "１２３４．５０,ＥＵＲ"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("1009", "1009.0"),
        CLEAN.replace("1009", '"1,009"'),
        """Status;Order ID;Note;E-mail;Date;TOTAL;Currency;Tracking Number
In_Transit;#1008;"a;
b";Ann@Example.com;02.03.2026;1.234,50 €;eur;0042
PAID;1009;;;25.03.2026;1.000;eur
""",
        f"""{HEADER}
1009,,"€1,000",EUR,paid,,3/25/26
#1008,ann@example.com,"EUR 1,234.50",EUR,in transit,0042,"March 2, 2026"
""",
    ],
)
def test_a_file_gives_the_same_orders_however_it_was_saved(imported, content):
    assert [list(order.values())[:8] for order in imported(content)] == [
        ["#1008", "ann@example.com", "1234.50", "EUR", "in transit", "0042", "2026-03-02T00:00:00+00:00", None],
        ["1009", None, "1000.00", "EUR", "paid", None, "2026-03-25T00:00:00+00:00", None],
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,a@b.test,1.234,USD,paid", "decimal point or with a decimal comma"),
        ("2,a@b.test,5,USD,paid,,01/02/2026", "month first or with the day first"),
        ("2,a@b.test,5,USD,paid,,March", "whole date"),
        ("2,a@b.test,5,USD,paid,,31/31/2026", "whole date"),
        ('2,a@b.test,"1,234",KWD,paid', "decimal point or with a decimal comma"),
        ("2,a@b.test,5,USD,paid,,3/25/26 25:00", "time of day"),
        ("2,a@b.test,-5,USD,paid", "from 0 up"),
        ("2,a@b.test,(5),USD,paid", "from 0 up"),
        ("2,a@b.test,,USD,paid", "has no total"),
        ("2,a@b.test,5k,USD,paid", "doesn't look like USD"),
        ("2,a@b.test,€5,USD,paid", "doesn't look like USD"),
        ("2,a@b.test,5.5,JPY,paid", "more decimals"),
        ("2,a@b.test,5,dollars,paid", "currency code"),
        ("2,a@b.test,5,50,USD,paid,X,2026-01-01", "more cells than columns"),
        ("2,nobody,5,USD,paid", "email address"),
        (",a@b.test,5,USD,paid", "order number"),
        ("5.17E+11,a@b.test,5,USD,paid", "rounded by a spreadsheet"),
        ("#1,a@b.test,6,USD,paid", "on line 2 too, and its total differs"),
        ('2,a@b.test,5,USD,"paid\n3,a@b.test,5,USD,paid', "quotes"),
        (f"2,a@b.test,5,USD,{'x' * 300}", "254 characters"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(imported, row, cause):
    error = imported(f"{HEADER}\n1,a@b.test,5,USD,paid\n{row}\n", fails=True)
    assert "line 3" in error
    assert cause in error
    assert imported(HEADER) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("order_id,email,total,status\n", "no header with currency"),
        (f"{HEADER},Total\n", "two columns give total"),
        (bytes(range(256)) * 4, "CSV UTF-8"),
    ],
)
def test_a_file_that_isnt_a_table_of_orders_says_why(imported, content, cause):
    assert cause in imported(content, fails=True)


async def test_importing_again_updates_an_order_and_forgets_no_refund(shop, imported):
    await shop.ask_refund(800)
    await shop.approve(MAY)
    imported(f"{HEADER},refunded\nA-1,ann@example.com,3000,USD,shipped,,2020-01-01,50")
    order = imported("order_id,email,total,currency,status\n#a-1,ann@example.com,3000,USD,delivered")[0]
    assert (order["order_id"], order["status"], order["refunded"]) == ("A-1", "delivered", "850.00")
    assert (order["created_at"][:4], order["tracking_number"]) == ("2020", "ZX-111")

    assert "currency can't change" in imported(f"{HEADER}\nN-1,,1,USD,paid\nA-1,,3000,JPY,paid", fails=True)
    assert len(imported(HEADER)) == 4


@given(st.integers(0, 10**11), st.sampled_from(["en_US", "de_DE", "fr_FR", "de_CH", "en_IN", "nl_NL", "sv_SE"]))
def test_an_amount_reads_back_as_any_locale_wrote_it(cents, locale):
    amount = Decimal(cents) / 100
    assert set(read_amount(format_currency(amount, "EUR", locale=locale), "EUR").values()) == {amount}
