"""The sample shop: its people, channels and orders, and what a visitor might write."""

import csv
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from bot.accounts import importing
from bot.config.desk import Embeddings
from bot.config.file import load_config
from bot.config.schema import Config
from bot.orders.importing import importer
from bot.sandbox.slack.workspace import Workspace
from bot.store.database import Clock, Database

CONFIG_FILE = Path(__file__).with_name("signoff.toml")
SUPPORT, APPROVALS = "CSUPPORT", "CAPPROVALS"
STORE_CREDIT = "bot.sandbox.store_credit:graph"
OTHER_CHANNELS = {"CCREDIT": "credit", "CTRAVEL": "travel", "CBUILD": "build", "CCONTENT": "content", "CBLOG": "blog"}
STAFFS_COMMANDS = ("/signoff tickets", "/signoff gaps", "/signoff stats", "/signoff help")
APPROVERS_COMMANDS = ("/signoff pending", "/signoff stats", "/signoff config", "/signoff help")
ADMINS_COMMANDS = ("/signoff pause", "/signoff resume", "/signoff threshold 1,000", "/signoff config", "/signoff help")
AMOUNTS = {"small": Decimal(40), "large": Decimal(800)}
"""For the customers' suggestions: one under the sample's threshold, and one over it."""
SHIPPING, DESCALING = FOR_THE_ARTICLES = "Do you ship to Japan?", "如何给咖啡机除垢？"

COMPANY, COMPANYS_CHANNEL, COMPANYS_EMAIL, COMPANYS_ORGANISATION = (
    "Harbour Cafés",
    "CHARBOUR",
    "ap@harbour.example",
    "THARBOUR",
)


class SampleOrder(NamedTuple):
    order_id: str
    item: str
    total: Decimal
    currency: str
    status: str
    tracking_number: str


@dataclass(frozen=True)
class Persona:
    id: str
    name: str
    role: str
    suggestions: tuple[str, ...] = APPROVERS_COMMANDS
    orders: tuple[SampleOrder, ...] = ()
    organisation: str | None = None
    """Set for someone from the sample company, whose orders these are."""

    @property
    def first_name(self) -> str:
        return self.name.split()[0]

    @property
    def email(self) -> str:
        """The email on their orders."""
        return COMPANYS_EMAIL if self.organisation else f"{self.first_name.lower()}@example.com"


CUSTOMERS = (
    Persona(
        "UCHLOE",
        "Chloe Martin",
        "Customer",
        suggestions=(
            "A-1002 arrived broken. Please refund {large}.",
            "Where is my order A-1001?",
            "I'd like a refund on A-1003",
            SHIPPING,
            "I'd like to talk to a person",
        ),
        orders=(
            SampleOrder("A-1001", "Pour-over kettle", Decimal("89.00"), "USD", "shipped", "ZX-4471-0925"),
            SampleOrder("A-1002", "Espresso machine", Decimal("1200.00"), "USD", "delivered", "ZX-4471-0318"),
            SampleOrder("A-1003", "Drum roaster", Decimal("3400.00"), "USD", "delivered", "ZX-4470-8862"),
        ),
    ),
    Persona(
        "UBEN",
        "Ben Okafor",
        "Customer",
        suggestions=(
            "Where is my order B-2001?",
            "Please refund {small} on B-2001",
            "Do you sell gift cards?",
            DESCALING,
        ),
        orders=(
            SampleOrder("B-2001", "Hand grinder", Decimal("140.00"), "USD", "delivered", "ZX-4469-5107"),
            SampleOrder("B-2002", "Milk steamer", Decimal("260.00"), "USD", "returned", ""),
        ),
    ),
)
COMPANYS_ORDERS = (
    SampleOrder("H-3001", "12 grinders", Decimal("4800.00"), "USD", "delivered", "ZX-4468-2214"),
    SampleOrder("H-3002", "40 kg of beans", Decimal("960.00"), "USD", "shipped", "ZX-4472-6630"),
)
COMPANYS_PEOPLE = (
    Persona(
        "UIVY",
        "Ivy Tanaka",
        "Harbour",
        (
            "Where is our order H-3002?",
            "Two grinders on H-3001 are broken. Please refund {large}.",
            "@sam our deliveries have stopped",
        ),
        COMPANYS_ORDERS,
        COMPANYS_ORGANISATION,
    ),
    Persona(
        "URAJ",
        "Raj Mehta",
        "Harbour",
        ("Any news on our refund?", "Please refund {small} on H-3002", "I'd like to talk to a person"),
        COMPANYS_ORDERS,
        COMPANYS_ORGANISATION,
    ),
)
STAFF = (
    Persona("UMARIA", "Maria Lopez", "Manager", (*APPROVERS_COMMANDS, "/signoff away @sam 3d", "/signoff back")),
    Persona("UDANA", "Dana Weiss", "Director"),
    Persona("UALEX", "Alex Chen", "Admin", (*ADMINS_COMMANDS, "/signoff account #harbour-cafes mode draft")),
    Persona("USAM", "Sam Patel", "Staff", STAFFS_COMMANDS),
)


def config() -> Config:
    """Load the sample's config without its embedding model, which needs an extra and a download."""
    return load_config(CONFIG_FILE).model_copy(update={"embeddings": Embeddings()})


def copy_config(folder: Path) -> Config:
    """Copy the sample config and articles into a folder, so that the visitor can edit them, and load the copy."""
    shutil.copytree(CONFIG_FILE.with_name("articles"), folder / "articles")
    return load_config(Path(shutil.copyfile(CONFIG_FILE, folder / CONFIG_FILE.name)))


def build_workspace(clock: Clock, customers: Sequence[Persona]) -> Workspace:
    workspace = Workspace(clock)
    for persona in (*customers, *STAFF):
        workspace.add_person(persona.id, persona.name, persona.email, persona.role)
    workspace.add_channel(SUPPORT, "support", *workspace.people)
    for channel, name in OTHER_CHANNELS.items():
        workspace.add_channel(channel, name, *workspace.people)
    workspace.add_channel(APPROVALS, "approvals", *(persona.id for persona in STAFF), private=True)
    return workspace


def import_data(database: Path, customers: Sequence[Persona]) -> None:
    """Import the customers' orders, and any company's account, by way of CSV files as a shop would."""
    orders = dict.fromkeys((customer.email, *order) for customer in customers for order in customer.orders)
    with closing(Database(database)) as db:
        importer.import_orders(db, _save(database, "orders.csv", ("email", *SampleOrder._fields), *orders))
        if any(customer.organisation for customer in customers):
            header = ("account", "channel", "organisation", "emails", "tier", "owner")
            row = (COMPANY, COMPANYS_CHANNEL, COMPANYS_ORGANISATION, COMPANYS_EMAIL, "wholesale", "USAM")
            with db.transaction() as tx:
                importing.store(tx, importing.read(_save(database, "accounts.csv", header, row)))


def _save(database: Path, name: str, *rows: Sequence[object]) -> Path:
    with (path := database.parent.with_name(name)).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path
