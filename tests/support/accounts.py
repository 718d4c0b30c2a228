"""Two customer companies, each with a shared channel, and a third organisation."""

from contextlib import closing

import pytest

from bot.accounts import importing
from bot.store.database import Database
from tests.support.shop import EVE, MAX, STAFF

ACME, GLOBEX = "CACME", "CGLOBEX"
IVY, RAJ, GUS, ROY, GUEST = "UIVY", "URAJ", "UGUS", "UROY", "UGUEST"
ORGANISATIONS = {IVY: "TACME", RAJ: "TACME", GUS: "TGLOBEX", ROY: "TRIVAL"}
HEADER = "account,channel,organisation,emails,stripe_customer,tier,owner,mode"
ACCOUNTS = (
    f"Acme Ltd,{ACME},TACME,billing@acme.example; ap@acme.example,,enterprise,{MAX}",
    f"Globex,{GLOBEX},TGLOBEX,pay@globex.example",
)
ORDERS = (
    "C-1,billing@acme.example,3000.00,USD,shipped,ZX-ACME1",
    "C-2,ap@acme.example,2000.00,USD,shipped,ZX-ACME2",
    "G-1,pay@globex.example,3000.00,USD,shipped,ZX-GLOBEX",
)


def import_accounts(shop, *rows, header=HEADER):
    (path := shop.folder / "accounts.csv").write_text("\n".join([header, *rows]))
    with closing(Database(shop.settings.database, shop.clock)) as db, db.transaction() as tx:
        return importing.store(tx, importing.read(path))


def add_companies(shop):
    workspace = shop.workspace
    for user, organisation in ORGANISATIONS.items():
        workspace.add_outsider(user, user[1:].title(), organisation)
    workspace.add_person(GUEST, "Guest", "guest@example.com")["is_restricted"] = True
    for channel in (ACME, GLOBEX):
        workspace.add_channel(channel, channel[1:].lower(), *STAFF, EVE)
        workspace.share(channel, f"T{channel[1:]}")
    shop.import_orders(*ORDERS)


async def third_organisation_joins(shop):
    shop.workspace.share(ACME, "TACME", "TRIVAL")
    await shop.slack.socket.announce({"type": "channel_shared", "channel": ACME, "connected_team_id": "TRIVAL"})


@pytest.fixture
async def shop(closed_shop):
    add_companies(closed_shop)
    import_accounts(closed_shop, *ACCOUNTS)
    await closed_shop.start()
    return closed_shop
