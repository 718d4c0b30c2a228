"""`signoff demo` in the terminal."""

import asyncio
import threading
from pathlib import Path

import click

from bot.config.environment import load_settings
from bot.config.file import load_config
from bot.config.schema import Config
from bot.runtime.logs import configure_logs
from bot.runtime.process import until_signalled
from bot.sandbox import sample
from bot.sandbox.demo import open_sandbox
from bot.sandbox.safety import withhold_secrets
from bot.setup import embedding_model


def run_demo(port: int, opens_browser: bool, config_file: Path | None, real_tools: bool) -> None:
    settings, own = load_settings(), load_config(config_file) if config_file else None
    if own:
        withhold_secrets(own.file.parent)
    if problems := settings.model_problems():
        click.echo("\n".join(["The model is left out:", *problems.values()]), err=True)
        settings = settings.model_copy(update={"signoff_model": "", "openai_model": ""})
    if settings.model:
        mode = f"The agents use the model {settings.model}."
    else:
        mode = "It is in guided mode, with buttons. For the agents, set SIGNOFF_MODEL and its provider's key in .env."

    embedding_model.fetch((own or load_config(sample.CONFIG_FILE)).embeddings.model)

    async def sandbox() -> None:
        async with open_sandbox(settings, port, own, real_tools) as (address, folder):
            click.echo(f"Signoff's sandbox is at {address}\n{mode}")
            if own:
                click.echo(f"{_what_is_real(own, real_tools)}\nIts data is in {folder}")
            else:
                click.echo(f"Its signoff.toml, which you can edit, and its data are in {folder}")
            click.echo("Ctrl-C stops it, and that folder goes with it.")
            if opens_browser:  # some browsers don't return until they are closed
                threading.Thread(target=click.launch, args=[address], daemon=True).start()
            await asyncio.Event().wait()

    configure_logs()
    asyncio.run(until_signalled(sandbox()))


def _what_is_real(own: Config, real_tools: bool) -> str:
    lines = [f"It plays {own.file} with made-up people and orders, and follows your edits. No shop is used."]
    if real_tools:
        lines += ["What you approve in it IS REALLY DONE by your tools, MCP servers and graphs."]
    else:
        lines += ["Calls of your tools are only pretended. With --real-tools, they are made."]
        if own.own_graphs:
            lines += ["Your graphs run for real, but only as far as an approval that they would act on."]
    return "\n".join(lines)
