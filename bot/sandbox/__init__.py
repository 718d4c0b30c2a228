"""`signoff demo`: the unchanged bot, a stand-in for Slack, and a page that shows both sides of it."""
