"""Storage: the tables, the transactions that change them, and the graphs' checkpoints."""
