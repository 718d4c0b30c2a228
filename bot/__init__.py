"""Everything around the graphs: Slack, approvals, orders, storage and the command line."""
