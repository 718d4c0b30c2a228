"""A stand-in for Slack, with as much of it as Signoff uses. The demo and the tests both run against it."""
