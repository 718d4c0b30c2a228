"""What every layer may use. It knows nothing of the database or of Slack."""
