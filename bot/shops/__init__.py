"""Where orders are looked up and refunds are paid. All checks are above this, in the ledger and the approvals."""
