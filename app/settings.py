"""Settings, read from TICKCONE_* variables and from `.env`."""

import os
from datetime import date, time
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import Field, FilePath, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from tickcone.errors import BadInput
from tickcone.names import nearest_name

PREFIX = "TICKCONE_"
SUB_PATH = r"(/[A-Za-z0-9_~-][A-Za-z0-9._~-]*)*/?"
BaseAddress = Annotated[str, Field(pattern=r"^https?://[^/\s]+")]


def _default_database() -> SecretStr:
    path = user_data_path("tickcone", appauthor=False) / "tickcone.db"
    return SecretStr(f"sqlite+aiosqlite:///{path}")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_file=".env", env_ignore_empty=True, extra="ignore"
    )

    database_url: SecretStr = Field(default_factory=_default_database)
    database_password_file: FilePath | None = None

    offline: bool = False
    yahoo_url: BaseAddress | None = None
    bea_url: BaseAddress | None = None
    bls_url: BaseAddress | None = None
    treasury_url: BaseAddress | None = None
    fred_url: str | None = None  # Never asked, but it bars each agency that has no mirror.
    sec_url: BaseAddress | None = None
    sec_contact: str | None = None
    history_start: date = date(1990, 1, 1)
    yahoo_pause: float = Field(0.25, ge=0)
    yahoo_backoff: float = Field(2, gt=0)
    yahoo_timeout: float = Field(20, gt=0)
    tiingo_token: SecretStr | None = None
    tiingo_url: BaseAddress = "https://api.tiingo.com"
    tiingo_pause: float = Field(0.4, ge=0)
    stand_by: Literal["tiingo", "yahoo"] | None = None

    refresh_at: time = time(20, 30)
    timezone: ZoneInfo = ZoneInfo("America/New_York")

    notify: SecretStr | None = None
    notify_briefing: bool = True

    api_key: SecretStr | None = None
    read_key: SecretStr | None = None
    root_path: str = Field("", pattern=f"^{SUB_PATH}$")

    dask_address: str | None = None
    processes: int = Field(2, ge=1, le=61)
    job_lease: float = Field(15, ge=1)

    @model_validator(mode="after")
    def _keys_differ(self) -> Self:
        if self.read_key and self.read_key == self.api_key:
            raise BadInput(f"{PREFIX}READ_KEY equals {PREFIX}API_KEY. Give each its own value.")
        return self

    @model_validator(mode="after")
    def _tiingo_is_usable(self) -> Self:
        token = self.tiingo_token.get_secret_value().strip() if self.tiingo_token else ""
        if not (token.isascii() and token.isprintable()):  # An HTTP library's error would quote it.
            raise BadInput(f"{PREFIX}TIINGO_TOKEN has a character that no token has. Copy it anew.")
        if self.stand_by == "tiingo" and not token:
            raise BadInput(f"{PREFIX}STAND_BY=tiingo needs {PREFIX}TIINGO_TOKEN. Set that too.")
        return self


def _refuse_mistyped_names() -> None:
    """Only those near a real one: Compose and Kubernetes set others that have our prefix."""
    known = Settings.model_fields
    for variable in map(str.upper, [*os.environ, *dotenv_values(".env")]):
        name = variable.removeprefix(PREFIX).lower()
        is_unknown = variable.startswith(PREFIX) and name not in known
        if is_unknown and (nearest := nearest_name(name, known, cutoff=0.85)):
            raise BadInput(f"{variable} is no setting. Did you mean {PREFIX}{nearest.upper()}?")


def load_settings() -> Settings:
    _refuse_mistyped_names()
    try:
        return Settings()
    except ValidationError as error:
        # Pydantic's own message quotes the values, and some are secrets.
        faults = [f"{PREFIX}{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors()]
        raise BadInput("; ".join(faults)) from None
