"""What finance needs to close a month: the ledger, its match with Stripe, and the report."""
