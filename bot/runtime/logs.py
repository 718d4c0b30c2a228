"""The log."""

import logging
import sys
import traceback

import structlog

from bot.slack.failures import refusal
from bot.store.backend import Unavailable


def configure_logs(quiet: bool = False, debug: bool = False) -> None:
    """Log readable lines on a terminal, and JSON lines anywhere else. Libraries' warnings take the same form."""
    shared: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        structlog.processors.format_exc_info if debug else structlog.processors.ExceptionRenderer(_without_text),
    ]
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    structlog.configure(
        [*shared, renderer],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR if quiet else logging.INFO),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(renderer, foreign_pre_chain=shared))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])


def _without_text(exc_info: structlog.typing.ExcInfo) -> str:
    """Format an exception's traceback and type, but not its text, which may quote a customer or a token."""
    error: BaseException | None = exc_info[1]
    chain: dict[int, str] = {}
    while error and id(error) not in chain:
        detail = str(error) if isinstance(error, Unavailable) else refusal(error) or ""
        chain[id(error)] = "".join([*traceback.format_tb(error.__traceback__), f"{type(error).__name__} {detail}"])
        error = error.__cause__
    return "\nwhich caused\n".join(reversed(chain.values()))
