"""Conversations through kills and faults, with the effects counted outside the bot. `make soak` runs it in full."""
