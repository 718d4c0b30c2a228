"""Loading a team's code for the first time, on the team's loop.

An import may be slow, and a client that it makes may bind to the loop that is running. Loading the same thing again
runs none of the team's code, so an edit of the config that names nothing new applies even while that loop is blocked.
"""

from collections.abc import Callable
from functools import partial

from bot.config.schema import Config
from bot.config.workflows import is_python
from bot.shops import own
from bot.tools import python, user_loop
from bot.workflows import loading


async def preload(config: Config, old: Config | None) -> None:
    """Load what `config` names and `old` didn't. Raises if any of it can't be loaded."""
    known = _loaders(old) if old else {}
    new = [load for name, load in _loaders(config).items() if name not in known]

    async def load_new() -> None:
        for load in new:
            load()

    if new:
        await user_loop.run(load_new)


def _loaders(config: Config) -> dict[tuple[str, str], Callable[[], object]]:
    folder, loaders = config.file.parent, dict[tuple[str, str], Callable[[], object]]()
    for path in sorted(filter(is_python, config.own_tools)):
        loaders["tool", path] = partial(python.load, path, folder, config.limits.tool_timeout)
    if config.shop:
        loaders["shop", config.shop] = partial(own.load, config.shop, folder)
    for path in sorted(config.own_graphs):
        loaders["graph", path] = partial(loading.load_own, path, config)
    return loaders
