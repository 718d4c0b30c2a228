"""Sign-off: which requests need it, who decides, what happens when nobody does, and running what passed."""
