"""Approvals: which requests need one, who decides, what happens when nobody does, and running what passed."""
