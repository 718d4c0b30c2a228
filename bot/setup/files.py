"""The two files that `signoff init` writes."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from bot.base.errors import SignoffError
from bot.config.file import CONFIG_FILE
from bot.setup.names import Named

TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class Starter:
    path: Path
    template: Path
    mode: int

    def create(self) -> bool:
        """Create the file from its template. Return False if there is one already."""
        try:
            with open(self.path, "xb", opener=lambda path, flags: os.open(path, flags, self.mode)) as file:
                file.write(self.template.read_bytes())
        except FileExistsError:
            return False
        except OSError as error:
            raise SignoffError(f"Can't write {self.path}: {error.strerror}.") from None
        return True

    @property
    def is_blank(self) -> bool:
        """Whether it is still the template, byte for byte, so that to fill it in loses nothing."""
        return self.path.is_file() and self.path.read_bytes() == self.template.read_bytes()

    def fill_in(self, text: str) -> None:
        if not self.is_blank:
            raise SignoffError(f"{self.path} was changed meanwhile, so it is left as it is.")
        self.path.chmod(self.mode)
        self.path.write_text(text, "utf-8")


ENV = Starter(Path(".env"), TEMPLATES / "env", 0o600)
CONFIG = Starter(CONFIG_FILE, TEMPLATES / "signoff.toml", 0o644)


def env_with(values: dict[str, str]) -> str:
    text = ENV.template.read_text("utf-8")
    for name, value in values.items():
        text = text.replace(f"\n{name}=\n", f"\n{name}={value}\n")
    return text


def config_with(support: list[Named], channel: Named, approvers: list[Named], admins: list[Named]) -> str:
    config: Any = tomlkit.parse(CONFIG.template.read_text("utf-8"))
    config["admins"] = _labelled([admin.id for admin in admins], admins)
    config["channels"].clear()
    for chosen in support:
        config["channels"][chosen.id] = _labelled("support", [chosen])
    config["approvals"]["channel"] = _labelled(channel.id, [channel])
    config["approvals"]["approvers"] = _labelled([approver.id for approver in approvers], approvers)
    return tomlkit.dumps(config)


def _labelled(value: str | list[str], names: list[Named]) -> Any:
    return tomlkit.item(value).comment("# " + ", ".join(named.label for named in names))
