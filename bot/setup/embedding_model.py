"""Fetching the embedding model ahead of its first use, where someone can watch."""

import click

from bot.base.errors import SignoffError
from bot.knowledge.embeddings import download


def fetch(model: str | None) -> None:
    try:
        if model:
            download(model)
    except SignoffError as error:
        click.echo(f"{error}\nUntil then, the desk understands messages and searches by their words alone.", err=True)
