"""`signoff demo` in the terminal."""

import asyncio
import threading

import click

from bot.config.environment import load_settings
from bot.runtime.logs import configure_logs
from bot.runtime.process import until_signalled
from bot.sandbox.demo import open_sandbox


def run_demo(port: int, opens_browser: bool) -> None:
    settings = load_settings()
    if problems := settings.model_problems():
        click.echo("\n".join(["The model is left out:", *problems.values()]), err=True)
        settings = settings.model_copy(update={"signoff_model": "", "openai_model": ""})
    if settings.model:
        mode = f"The agents use the model {settings.model}."
    else:
        mode = "It is in guided mode, with buttons. For the agents, set SIGNOFF_MODEL and its provider's key in .env."

    async def sandbox() -> None:
        async with open_sandbox(settings, port) as (address, folder):
            click.echo(f"Signoff's sandbox is at {address}\n{mode}")
            click.echo(f"Its signoff.toml, which you can edit, and its data are in {folder}")
            click.echo("Ctrl-C stops it, and that folder goes with it.")
            if opens_browser:  # some browsers don't return until they are closed
                threading.Thread(target=click.launch, args=[address], daemon=True).start()
            await asyncio.Event().wait()

    configure_logs()
    asyncio.run(until_signalled(sandbox()))
