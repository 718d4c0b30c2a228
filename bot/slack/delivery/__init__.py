"""Getting what is in the outbox to Slack."""
