"""What the operator sets: secrets in the environment, rules in `signoff.toml`."""
