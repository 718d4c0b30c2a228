"""The report on a month or a year: one page with charts, which needs no other file."""
