"""Bringing orders into the records: from a file, or as a shop has just given them."""
