"""Each platform's export. The rows are made up, under the platform's own titles."""

import csv
import io
from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import Workbook

from bot.orders.importing import importer

SHOPIFY = """\
Name,Email,Financial Status,Fulfillment Status,Currency,Subtotal,Total,Created at,Lineitem name,Billing Name,Cancelled at,Refunded Amount,Outstanding Balance
#1,Ann@example.com,paid,fulfilled,EUR,90.00,100.00,2026-03-02 09:00:00 -0400,Kettle,Zoë,,0.00,0.01
#1,Ann@example.com,,,,,,2026-03-02 09:00:00 -0400,Filter,,,,
#2,,pending,unfulfilled,EUR,50.00,50.00,2026-03-02 09:00:00 -0400,Mug,,,0.00,50.00
#3,b@example.com,partially_refunded,partial,EUR,40.00,40.00,2026-03-02 09:00:00 -0400,Mug,,,10.00,0.00
#4,b@example.com,partially_paid,unfulfilled,EUR,40.00,40.00,2026-03-02 09:00:00 -0400,Mug,,,0.00,15.00
#5,b@example.com,voided,unfulfilled,EUR,40.00,40.00,2026-03-02 09:00:00 -0400,Mug,,2026-03-03,0.00,0.00
#6,b@example.com,paid,unfulfilled,EUR,40.00,40.00,2026-03-02 09:00:00 -0400,Mug,,2026-03-03,0.00,0.00
"""  # noqa: E501
FROM_SHOPIFY = [
    "#1 ann@example.com 100.00 EUR fulfilled 0.00 0.00 None",
    "#2 None 50.00 EUR pending payment 50.00 0.00 None",
    "#3 b@example.com 40.00 EUR partially fulfilled 0.00 10.00 None",
    "#4 b@example.com 40.00 EUR partially paid 15.00 0.00 None",
    "#5 b@example.com 40.00 EUR cancelled 40.00 0.00 None",
    "#6 b@example.com 40.00 EUR cancelled 0.00 0.00 None",
]
WOOCOMMERCE = """\
order_id,order_number,paid_date,status,order_total,order_currency,payment_method,transaction_id,customer_email,billing_email,refund_items
901,1,2026-03-02,wc-completed,100,USD,stripe,ch_1,login@example.com,a@example.com,
902,2,,on-hold,50,USD,bacs,,b@example.com,,
903,3,,processing,50,USD,cod,,,b@example.com,
904,4,2026-03-02,refunded,50,USD,paypal,8XY,,b@example.com,amount:50
905,5,2026-03-02,completed,50,USD,paypal,9XY,,b@example.com,amount:3|reason:late; again;amount:2.00|reason:
"""
FROM_WOOCOMMERCE = [
    "1 a@example.com 100.00 USD completed 0.00 0.00 ch_1",
    "2 b@example.com 50.00 USD on hold 50.00 0.00 None",
    "3 b@example.com 50.00 USD processing 50.00 0.00 None",
    "4 b@example.com 50.00 USD refunded 0.00 50.00 None",
    "5 b@example.com 50.00 USD completed 0.00 5.00 None",
]
BY_ITEM = """\
Order Number,Order Status,Email (Billing),Item Name,Order Refund Amount,Order Total Amount
7,Processing,a@example.com,Mug,5,60
7,Processing,a@example.com,Pot,5,60
8,Pending payment,a@example.com,Pot,0,30
"""
STRIPE = """\
id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Converted Amount,PaymentIntent ID,Status,Customer Email,Dispute Status,order (metadata)
,2026-03-01 10:00:00,15.00,0.00,usd,false,500.00,pi_0,requires_payment_method,a@example.com,,S-1
ch_1,2026-03-01 10:00:00,15.00,0.00,usd,false,500.00,pi_1,Failed,a@example.com,,S-1
ch_2,2026-03-01 10:01:00,15.00,5.00,usd,true,500.00,pi_1,Paid,a@example.com,,S-1
ch_3,2026-03-01 10:01:00,1500,0,jpy,true,300.00,pi_3,Paid,a@example.com,lost,S-2
"""  # noqa: E501
FROM_STRIPE = [
    "ch_1 a@example.com 15.00 USD failed 15.00 0.00 ch_1",
    "ch_2 a@example.com 15.00 USD paid 0.00 5.00 ch_2",
    "ch_3 a@example.com 1500 JPY disputed 0 0 ch_3",
]
EXPORTS = [(SHOPIFY, FROM_SHOPIFY), (WOOCOMMERCE, FROM_WOOCOMMERCE), (STRIPE, FROM_STRIPE)]


@pytest.fixture
def imported(cli):
    def run(content, *options, fails=False, name="orders.csv"):
        if content is not None:
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        output = cli("orders", "import", name, *options, fails=fails)
        shown = ("order_id", "email", "total", "currency", "status", "unpaid", "refunded", "payment_id")
        return (
            output
            if fails
            else [" ".join(str(order[name]) for name in shown) for order in cli("orders", "list", "--json")]
        )

    return run


def as_in_germany(rows):
    return [[cell.replace(".", ",") if cell.replace(".", "").isdigit() else cell for cell in row] for row in rows]


@pytest.mark.parametrize(("export", "expected"), EXPORTS)
@pytest.mark.parametrize(
    ("change", "separator", "encoding"),
    [
        (lambda rows: rows, ",", "utf-8"),
        (lambda rows: [["Orders"], [], *as_in_germany(rows), []], ";", "cp1252"),
        (
            lambda rows: [[title.upper() for title in rows[0][::-1]], *(row[::-1] for row in rows[:0:-1])],
            ",",
            "utf-8-sig",
        ),
    ],
)
def test_an_export_is_read_as_it_comes_and_as_a_spreadsheet_saves_it(
    imported, export, expected, change, separator, encoding
):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(change(list(csv.reader(io.StringIO(export)))))
    assert imported(text.getvalue().encode(encoding)) == expected


@pytest.mark.parametrize(
    ("export", "items"),
    [
        (SHOPIFY, "Kettle; Filter"),
        (BY_ITEM, "Mug; Pot"),
        ("order_id,email,total,currency,status,Items,Product\n1,,5,USD,paid,2,Tea\n1,,,,,1,Cup", "Tea; Cup"),
        (f"order_id,email,total,currency,status,items\n1,,5,USD,paid,{'x' * 500}", f"{'x' * 119}…"),
        ('order_id,email,total,currency,status,items\n1,,5,USD,paid,"[{""cost"": 1}]"', None),
    ],
)
def test_what_was_bought_is_gathered_from_an_orders_rows(imported, cli, export, items):
    imported(export, "--currency", "USD")
    assert cli("orders", "list", "--json")[0]["items"] == items


def save_workbook(*sheets):
    workbook = Workbook()
    for rows in sheets:
        worksheet = workbook.create_sheet()
        for row in rows:
            worksheet.append(row)
    workbook.save("orders.xlsx")


def test_a_workbooks_numbers_and_dates_have_one_meaning(imported, cli):
    header = ["Order ID", "Email", "Total", "Currency", "Status", "Date", "Tracking"]
    day = datetime(2026, 2, 1)  # noqa: DTZ001
    rows = [[1008, None, 19.99 + 1e-14, "EUR", "paid", day, 517177699738], [1009.0, None, 1.234, "KWD", "paid"]]
    save_workbook([["Notes"]], [["Orders"], [], header, *rows])
    assert imported(None, name="orders.xlsx") == [
        "1008 None 19.99 EUR paid 0.00 0.00 None",
        "1009 None 1.234 KWD paid 0.000 0.000 None",
    ]
    first = cli("orders", "list", "--json")[0]
    assert (first["created_at"][:10], first["tracking_number"]) == ("2026-02-01", "517177699738")

    for sheets, cause in [
        ([[header, [1, None, 1.234, "USD", "paid"]]], "line 2: total '1.2340' has more decimals"),
        ([[header, [1.23456789012345e17, None, 1, "USD", "paid"]]], "rounded by a spreadsheet"),
        ([[header], [header]], "Keep one"),
    ]:
        save_workbook(*sheets)
        assert cause in imported(None, name="orders.xlsx", fails=True)
    assert "isn't a sound XLSX" in imported(SHOPIFY, name="orders.xlsx", fails=True)


def test_leading_zeros_make_no_second_order(imported):
    imported("order_id,email,total,currency,status\n000123,,5,USD,paid\n#0123,,5,USD,paid")
    assert imported("order_id,email,total,currency,status\n123,,5,USD,shipped") == [
        "000123 None 5.00 USD shipped 0.00 0.00 None"
    ]


def test_a_currency_is_never_guessed(imported):
    assert "--currency" in imported(BY_ITEM, fails=True)
    assert imported(BY_ITEM, "--currency", "gbp") == [
        "7 a@example.com 60.00 GBP processing 0.00 5.00 None",
        "8 a@example.com 30.00 GBP pending payment 30.00 0.00 None",
    ]


def test_any_other_file_is_mapped_and_a_column_of_refunds_is_never_passed_over(imported):
    content = "Nr;Kunde;Total;Brutto;Refund sum\n1;a@example.com;1,00;12,50 €;2,50\n".encode("utf-16")
    options = [
        "--map",
        "order_id=nr",
        "--map",
        "email=Kunde",
        "--map",
        "total=Brutto",
        "--map",
        "status=",
        "--currency",
        "EUR",
    ]
    assert '--map "refunded=Refund sum"' in imported(content, *options, fails=True)
    assert imported(content, *options, "--map", "refunded=Refund sum") == [
        "1 a@example.com 12.50 EUR unknown 0.00 2.50 None"
    ]


def test_another_encoding_is_read_when_it_is_named(imported):
    content = "order_id,email,total,currency,status\n1,,5,CNY,已发货".encode("gbk")
    assert imported(content, "--encoding", "gbk") == ["1 None 5.00 CNY 已发货 0.00 0.00 None"]


def test_stripes_rows_that_never_became_a_charge_are_skipped_and_counted(cli):
    Path("orders.csv").write_text(STRIPE + ",2026-03-01 09:00:00,25.00,,usd,,,,canceled,,,\n")
    assert "Skipped 2 rows" in cli("orders", "import", "orders.csv")


@pytest.mark.parametrize(
    ("status", "method", "read_as"),
    [
        ("Processing", "Cash on delivery", "processing 50.00"),
        ("Processing", "Per Nachnahme", "processing 50.00"),
        ("Processing", "Card on delivery", "processing 50.00"),
        ("Completed", "Cash on delivery", "completed 0.00"),
        ("Processing", "Credit Card (Stripe)", "processing 0.00"),
        ("Processing", "Direct bank transfer", "processing 0.00"),
        ("Processing", "Pay by invoice", "processing, payment unconfirmed 0.00"),
    ],
)
def test_woocommerces_title_for_a_way_of_paying_says_whether_it_is_paid(imported, status, method, read_as):
    content = (
        f"Order Number,Order Status,Email (Billing),Payment Method Title,Order Total Amount\n1,{status},,{method},50"
    )
    assert imported(content, "--currency", "USD") == [f"1 None 50.00 USD {read_as} 0.00 None"]


@pytest.mark.parametrize(
    ("title", "cell", "read_as"),
    [
        ("Payment Status", "Unpaid", "shipped 50.00"),
        ("Payment Status", "pending", "shipped 50.00"),
        ("Payment Status", "PAID", "shipped 0.00"),
        ("Payment Status", "in review", "shipped, payment unconfirmed 0.00"),
        ("Payment Status", "Charged back", "charged back 0.00"),
        ("Payment Method", "COD", "shipped 50.00"),
        ("Amount Paid", "20", "shipped 30.00"),
        ("Balance Due", "20", "shipped 20.00"),
        ("Unpaid", "TRUE", "shipped 50.00"),
        ("Paid At", "0000-00-00", "shipped, payment unconfirmed 0.00"),
        ("Paid At", "", "shipped, payment unconfirmed 0.00"),
        ("Paid At", "2026-03-02", "shipped 0.00"),
        ("Chargeback", "yes", "disputed 0.00"),
        ("Chargeback", "no", "shipped 0.00"),
    ],
)
def test_any_files_columns_on_payment_are_read(imported, title, cell, read_as):
    content = f"order_id,email,total,currency,status,{title}\n1,,50,USD,shipped,{cell}"
    assert imported(content) == [f"1 None 50.00 USD {read_as} 0.00 None"]


@pytest.mark.parametrize(
    ("title", "cell", "column"),
    [
        ("Bestelldatum", "", "created_at"),
        ("saleTime", "1614762843", "created_at"),
        ("When", "3 Mar 2021", "created_at"),
        ("Quand", "2021-03-03", "created_at"),
        ("Erstattet", "5", "refunded"),
        ("Paid?", "no", "payment_status"),
        ("Ref", "ch_1", "payment_id"),
        ("Dispute opened", "x", "dispute"),
    ],
)
def test_a_column_that_matters_and_isnt_understood_stops_the_import(imported, title, cell, column):
    content = f"order_id,email,total,currency,status,{title}\n1,,50,USD,shipped,{cell}"
    assert f'--map "{column}={title}"' in imported(content, fails=True)
    assert len(imported(content, "--map", f"{column}=")) == 1


def test_a_further_such_column_is_named(cli):
    Path("orders.csv").write_text(
        "order_id,email,total,currency,status,Purchase Date,Ship Date,Name\n1,,5,USD,paid,2021-03-03"
    )
    assert "payment: Ship Date." in cli("orders", "import", "orders.csv")
    assert cli("orders", "list", "--json")[0]["created_at"].startswith("2021-03-03")


def test_a_list_of_refunds_that_cant_be_read_is_refused(imported):
    assert "line 5: refund_items" in imported(WOOCOMMERCE.replace("amount:50", "50 back"), fails=True)


def test_failed_tries_at_paying_give_way_to_the_payment_and_one_payment_is_one_order(imported):
    assert (
        imported(STRIPE, "--map", "order_id=order (metadata)")[0] == "S-1 a@example.com 15.00 USD paid 0.00 5.00 ch_2"
    )
    assert "line 4: the payment ch_2 is that of order S-1 already" in imported(STRIPE, fails=True)
    twice = WOOCOMMERCE.replace("9XY", "ch_1")
    assert "line 6: the payment ch_1 is also that of another order, on line 2" in imported(twice, fails=True)


def test_a_line_item_without_its_order_is_named(imported):
    assert "line 3: order '9' has no total" in imported(SHOPIFY.replace("#1,Ann@example.com,,", "#9,,,"), fails=True)


def test_a_dry_run_shows_what_would_change_and_changes_nothing(imported, cli):
    Path("orders.csv").write_text(SHOPIFY, "utf-8")
    assert ("new #3: 40.00 EUR" in cli("orders", "import", "orders.csv", "--dry-run"), Path("data").exists()) == (
        True,
        False,
    )
    imported(SHOPIFY)
    Path("orders.csv").write_text(SHOPIFY.replace(",10.00,", ",25.00,"), "utf-8")
    shown = cli("orders", "import", "orders.csv", "--dry-run")
    assert ("changed #3: refunded_by_shop 10.00 -> 25.00" in shown, "0 new, 1 changed, 5 the same" in shown) == (
        True,
        True,
    )
    assert (cli("orders", "list", "--json")[2]["refunded"], len(cli("audit", "--json"))) == ("10.00", 1)


def test_a_bad_row_after_many_batches_still_imports_nothing(imported, monkeypatch):
    monkeypatch.setattr(importer, "BATCH", 2)
    assert "line 9" in imported(SHOPIFY + "#7,,paid,,EUR,1,lots\n", fails=True)
    assert (imported(SHOPIFY.splitlines()[0]), imported(SHOPIFY)) == ([], FROM_SHOPIFY)
