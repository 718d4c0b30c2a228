"""A published help centre: finding its pages, fetching them politely, and keeping a copy."""
