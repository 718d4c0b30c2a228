"""Where a person comes in: tickets, calls for staff and takeovers, and checking whose an order is."""
