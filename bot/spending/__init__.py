"""Money of every kind: reading it from a call, what has gone out, and the limits and budgets that hold it."""
