"""The chat models, from whichever provider, for the desk and the workflows."""
