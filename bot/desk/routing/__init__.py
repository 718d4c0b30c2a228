"""Choosing the agent for a message: rules, then nearest examples, then a model."""
