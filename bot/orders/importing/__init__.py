"""Bringing orders into the book: from a file, or as a shop has just given them."""
