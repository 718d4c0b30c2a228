"""A request names its kind."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("requests", sa.Column("kind", sa.Text, nullable=False, server_default="tool_call"))
    requests = sa.table(
        "requests", *map(sa.column, ("kind", "tool", "order_id", "thread")), sa.column("terms", sa.JSON)
    )
    pause = requests.c.terms[("pause", "kind")].as_string()
    kind = sa.case(
        (requests.c.order_id.is_not(None), "refund"),
        (requests.c.thread.is_(None), "setting_change"),
        (requests.c.terms["publish_to"].as_string().is_not(None), "publication"),
        (pause == "value", "plain_interrupt"),
        (pause == "action", "graph_call"),
        (pause.is_(None) & (requests.c.tool == "create_ticket"), "ticket_copy"),
        else_="tool_call",
    )
    op.execute(sa.update(requests).values(kind=kind))
