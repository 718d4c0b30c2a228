"""The support desk: triage, four agents that hand off to each other, and their tools."""
