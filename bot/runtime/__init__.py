"""The running bot: how its parts are wired, what runs when, and how it starts and stops."""
