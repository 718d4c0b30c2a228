"""Markdown, MDX, HTML and PDF as the plain text that their readers see."""
