"""Running the support desk's graph on Slack threads: whose words count, and what a turn commits."""
