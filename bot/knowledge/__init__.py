"""The shop's articles and answers: reading them, and finding the ones that fit a question."""
