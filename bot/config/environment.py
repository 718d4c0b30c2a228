"""Settings from the environment, or from `.env` in the working folder."""

import re
from pathlib import Path

from pydantic import SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.base.errors import SignoffError

OPENAI = "openai"
SQLITE = "sqlite:///"
POSTGRES = ("postgresql://", "postgres://")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )

    slack_bot_token: SecretStr = SecretStr("")
    slack_app_token: SecretStr = SecretStr("")
    slack_signing_secret: SecretStr = SecretStr("")
    slack_api_url: str = "https://slack.com/api/"
    signoff_model: str = ""
    openai_api_key: SecretStr = SecretStr("")
    openai_base_url: str | None = None
    openai_model: str = ""
    stripe_api_key: SecretStr = SecretStr("")
    stripe_api_url: str = "https://api.stripe.com"
    database_url: str = "sqlite:///data/signoff.db"

    @property
    def database(self) -> Path | str:
        """SQLite's file, or PostgreSQL's URL."""
        if self.database_url.startswith(POSTGRES):
            return self.database_url
        path = self.database_url.removeprefix(SQLITE)
        if path == self.database_url or path in ("", ":memory:"):
            raise SignoffError(
                "DATABASE_URL must name a SQLite file, such as sqlite:///data/signoff.db, or begin with postgresql://."
            )
        return Path(path).expanduser()

    @property
    def model(self) -> str:
        """The default model's name. With none, the desk runs in guided mode."""
        return self.signoff_model or self.openai_model

    def provider_and_name(self, name: str | None = None) -> tuple[str, str]:
        """Split a model's name, or the default's. With no provider, LangChain works one out from the name."""
        if not self.signoff_model:  # a name on such a server may hold a colon of its own
            return OPENAI, name or self.openai_model
        if name and ":" not in name:
            return self.provider_and_name()[0], name
        provider, colon, its_name = (name or self.signoff_model).partition(":")
        if not colon:
            return OPENAI if re.match(r"gpt-|chatgpt|o\d", provider) else "", provider
        return {"google": "google_genai"}.get(provider.lower(), provider.lower()), its_name

    def slack_problems(self, over_http: bool = False) -> dict[str, str]:
        """Return what is wrong with each Slack variable, and its fix, by the variable's name."""
        return _failed(
            SLACK_BOT_TOKEN=(
                _is_token(self.slack_bot_token, "xoxb-"),
                "is missing or isn't a bot token. Copy the Bot User OAuth Token (xoxb-…) "
                "from your Slack app's OAuth & Permissions page",
            ),
            SLACK_APP_TOKEN=(
                over_http or _is_token(self.slack_app_token, "xapp-"),
                "is missing or isn't an app-level token. Generate one (xapp-…) with the scope "
                "connections:write on your Slack app's Basic Information page",
            ),
            SLACK_SIGNING_SECRET=(
                not over_http or _is_token(self.slack_signing_secret, ""),
                "is missing, and --http needs it. Copy it from your Slack app's Basic Information page",
            ),
            SLACK_API_URL=(
                _is_url(self.slack_api_url),
                "must begin with https:// or http://. Leave it unset for Slack itself",
            ),
        )

    def model_problems(self) -> dict[str, str]:
        if not self.model or self.provider_and_name()[0] != OPENAI:  # another provider's integration checks its own
            return {}
        return _failed(
            OPENAI_API_KEY=(
                bool(self.openai_api_key.get_secret_value() or self.openai_base_url),
                "is missing. Set it, or set OPENAI_BASE_URL to a server that needs no key",
            ),
            OPENAI_BASE_URL=(
                self.openai_base_url is None or _is_url(self.openai_base_url),
                "must begin with https:// or http://, as in http://127.0.0.1:8080/v1",
            ),
        )


def _failed(**checks: tuple[bool, str]) -> dict[str, str]:
    return {name: f"{name} {problem}." for name, (passed, problem) in checks.items() if not passed}


def _is_token(token: SecretStr, prefix: str) -> bool:
    return bool(re.fullmatch(rf"{prefix}[!-~]+", token.get_secret_value()))


def _is_url(text: str) -> bool:
    return text.startswith(("https://", "http://"))


def load_settings() -> Settings:
    try:
        return Settings()
    except UnicodeDecodeError:
        raise SignoffError(".env isn't UTF-8 text. Save it again with the encoding UTF-8.") from None
