"""Accounts: the companies that have a channel with us, who speaks for them there, and who else reads it."""
