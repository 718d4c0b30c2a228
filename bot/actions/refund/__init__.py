"""Refunds: the rules for them, paying them, and finance's part."""
