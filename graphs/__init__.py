"""The workflows, in plain LangGraph. They know nothing of Slack or of the database."""
