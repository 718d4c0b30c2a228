"""An order's key loses its number's leading zeros.

If two orders would then share a key, both stay: the padded one is put in a shop of its own, as `padded3/000123`.
"""

import re

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

LEADING_ZEROS = re.compile(r"(^|/)0+(?=[0-9]+$)")


def upgrade() -> None:
    db = op.get_bind()
    orders = sa.Table("orders", sa.MetaData(), autoload_with=db)
    padded = sa.select(orders.c.order_id, orders.c.key).where(orders.c.key.like("0%") | orders.c.key.like("%/0%"))
    is_taken = sa.select(orders.c.key).where(orders.c.key == sa.bindparam("new"))
    rekey = sa.update(orders).where(orders.c.order_id == sa.bindparam("id")).values(key=sa.bindparam("new"))
    for order_id, old in db.execute(padded.order_by(orders.c.key.desc())).all():
        if (key := LEADING_ZEROS.sub(r"\1", old)) == old:
            continue
        if db.execute(is_taken, {"new": key}).first():
            shop = f"padded{len(old) - len(key)}"
            _rename(db, orders, order_id, f"{shop}/{order_id.lstrip('# ')}", f"{shop}/{key}")
        else:
            db.execute(rekey, {"id": order_id, "new": key})


def _rename(db: sa.Connection, orders: sa.Table, old: str, new: str, key: str) -> None:
    """Its refunds must refer to an order at every step, and no two orders may have one payment."""
    its_row = orders.c.order_id == old
    values = db.execute(sa.select(orders).where(its_row)).mappings().one()
    db.execute(sa.update(orders).where(its_row).values(payment_id=None))
    db.execute(sa.insert(orders).values({**values, "order_id": new, "key": key}))
    db.execute(sa.text("UPDATE requests SET order_id = :new WHERE order_id = :old"), {"new": new, "old": old})
    db.execute(sa.delete(orders).where(its_row))
