"""Slack: listening to it, asking it who is who, what Signoff's messages look like, and sending them."""
