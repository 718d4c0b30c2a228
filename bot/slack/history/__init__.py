"""Reading Slack's history, for missed messages and for receipts."""
