"""The sample shop: its people, channels and orders, and what a visitor might write."""

import csv
import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from bot.config.file import load_config
from bot.config.schema import Config
from bot.orders.importing import importer
from bot.sandbox.slack.workspace import Workspace
from bot.store.database import Clock, Database

CONFIG_FILE = Path(__file__).with_name("signoff.toml")
SUPPORT, APPROVALS = "CSUPPORT", "CAPPROVALS"
COMMANDS = ("/signoff pending", "/signoff tickets", "/signoff stats", "/signoff config", "/signoff help")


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
    suggestions: tuple[str, ...] = COMMANDS
    orders: tuple[SampleOrder, ...] = ()

    @property
    def email(self) -> str:
        return f"{self.name.split()[0].lower()}@example.com"


class Room(NamedTuple):
    """A channel other than #support on the customer's side."""

    id: str
    name: str
    heading: str
    intro: str
    suggestions: tuple[str, ...]


CUSTOMERS = (
    Persona(
        "UCHLOE",
        "Chloe Martin",
        "Customer",
        suggestions=(
            "Where is my order A-1001?",
            "A-1002 arrived broken. Please refund $800.",
            "I'd like a refund on A-1003",
            "How long does delivery take?",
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
            "Where is my order?",
            "Please refund $40 on B-2001",
            "Where is Chloe's order A-1001?",
            "Do you sell gift cards?",
            "如何给咖啡机除垢？",
        ),
        orders=(
            SampleOrder("B-2001", "Hand grinder", Decimal("140.00"), "USD", "delivered", "ZX-4469-5107"),
            SampleOrder("B-2002", "Milk steamer", Decimal("260.00"), "USD", "returned", ""),
        ),
    ),
)
STAFF = (
    Persona("UMARIA", "Maria Lopez", "Manager", (*COMMANDS, "/signoff away @sam 3d", "/signoff back")),
    Persona("UDANA", "Dana Weiss", "Director"),
    Persona(
        "UALEX",
        "Alex Chen",
        "Admin",
        ("/signoff pause", "/signoff resume", "/signoff threshold 1000", *COMMANDS, "/signoff tier @ben vip"),
    ),
    Persona("USAM", "Sam Patel", "Staff", (*COMMANDS, "/signoff gaps")),
)


ROOMS = (
    Room(
        "CTRAVEL",
        "travel",
        "You're booking a trip",
        "The manager signs off each flight and hotel. The example agency books nothing real. This needs a model.",
        (
            "A round trip from Lisbon to Berlin, next Monday to Friday, with a hotel",
            "I need a hotel",
            "What's for lunch?",
        ),
    ),
    Room(
        "CBUILD",
        "build",
        "You're asking for a small program",
        "An analyst, an architect, a developer and a tester work on it in turn. This needs a model.",
        ("A Python function that turns grams of coffee into cups",),
    ),
    Room(
        "CCONTENT",
        "content",
        "You're writing for the blog",
        "The manager is the editor, and the director is legal. Write a brief, or begin your own text with “Draft:”.",
        (
            "Draft: Our winter blend is back. It is the best coffee in the world.",
            "Write a short post about our winter sale",
        ),
    ),
    Room(
        "CBLOG",
        "blog",
        "What has been published",
        "A text appears here once the editor and legal have approved it.",
        (),
    ),
)


def config() -> Config:
    return load_config(CONFIG_FILE)


def copy_config(folder: Path) -> Config:
    """Copy the sample config and articles into a folder, so that the visitor can edit them, and load the copy."""
    shutil.copytree(CONFIG_FILE.with_name("articles"), folder / "articles")
    return load_config(Path(shutil.copyfile(CONFIG_FILE, folder / CONFIG_FILE.name)))


def build_workspace(clock: Clock, customers: Sequence[Persona]) -> Workspace:
    workspace = Workspace(clock)
    for persona in (*customers, *STAFF):
        workspace.add_person(persona.id, persona.name, persona.email, persona.role)
    workspace.add_channel(SUPPORT, "support", *workspace.people)
    for room in ROOMS:
        workspace.add_channel(room.id, room.name, *workspace.people)
    workspace.add_channel(APPROVALS, "approvals", *(persona.id for persona in STAFF), private=True)
    return workspace


def import_orders(database: Path, customers: Sequence[Persona]) -> None:
    """Import the customers' orders by way of a CSV file, as a shop would."""
    export = database.parent.with_name("orders.csv")
    with export.open("w", newline="") as file:
        rows = [(customer.email, *order) for customer in customers for order in customer.orders]
        csv.writer(file).writerows([("email", *SampleOrder._fields), *rows])
    with closing(Database(database)) as db:
        importer.import_orders(db, export)
