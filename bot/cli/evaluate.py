"""`signoff eval` in the terminal. Progress goes to standard error, and with --json so do the figures."""

import asyncio
import json
import sys
from collections.abc import Callable
from pathlib import Path

import click

from bot.base.errors import SignoffError
from bot.base.terminal import counted, printable
from bot.config.environment import Settings, load_settings
from bot.config.file import CONFIG_FILE, load_config
from bot.config.schema import Config
from bot.evaluation.report import Progress, Report
from bot.runtime.logs import configure_logs

MISSES_SHOWN = 20


def routing(file: Path, as_json: bool) -> None:
    from bot.evaluation.routing import evaluate, read_cases

    settings, config = _settings(), _config()
    cases = read_cases(file, config)
    _show(len(cases), lambda progress: asyncio.run(evaluate(settings, config, cases, progress)), as_json)


def search(file: Path, as_json: bool) -> None:
    from bot.evaluation.search import evaluate, read_cases

    config = load_config()
    cases = read_cases(file, config)
    _show(len(cases), lambda progress: evaluate(config, cases, progress), as_json)


def conversations(transcripts: Path, as_json: bool) -> None:
    from bot.evaluation.conversations import evaluate, read_cases

    settings, config, cases = _settings(), _config(), read_cases()
    if not settings.model:
        raise SignoffError("There is no model to measure. Set SIGNOFF_MODEL in .env.")
    _show(len(cases), lambda progress: asyncio.run(evaluate(settings, config, cases, transcripts, progress)), as_json)


def _settings() -> Settings:
    settings = load_settings()
    if problems := settings.model_problems():
        raise SignoffError("\n".join(problems.values()))
    return settings


def _config() -> Config:
    """Load the config, or the sample's if there is none yet, so that a model can be measured on the desk as shipped."""
    from bot.sandbox import sample

    return load_config() if CONFIG_FILE.exists() else sample.config()


def _show(count: int, run: Callable[[Progress], Report], as_json: bool) -> None:
    configure_logs(quiet=True)
    done = 0
    with click.progressbar(length=count, label=f"Running {counted(count, 'case')}", file=sys.stderr) as bar:

        def progress() -> None:
            nonlocal done
            done += 1
            bar.update(1)
            if not sys.stderr.isatty() and done % max(count // 10, 1) == 0:  # where no bar is drawn
                click.echo(f"{done:,} of {count:,}", err=True)

        report = run(progress)
    if as_json:
        click.echo(json.dumps(report.rows, indent=1))
    more = [f"… and {len(report.misses) - MISSES_SHOWN:,} more"] if len(report.misses) > MISSES_SHOWN else []
    misses = [] if as_json else [*(f"✗ {miss}" for miss in report.misses[:MISSES_SHOWN]), *more]
    usage = f"Model calls: {report.usage.model_calls:,}. Tokens: {report.usage.tokens:,}."
    for line in (*misses, *report.figures, usage):
        click.echo(printable(line), err=as_json)
