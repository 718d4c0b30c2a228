"""The shop's orders: importing them, who owns them, and what has been refunded on them."""
