"""Shops of a team's own, whose books are outside the bot."""

current = None
"""The one that `SETTING` gives the bot."""
SETTING = 'shop = "tests.support.tills:current"\n'


class Till:
    async def look_up(self, order_id):
        return None
