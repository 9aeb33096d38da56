"""The settings, read from AENEAS_* environment variables."""

import os
from pathlib import Path

import platformdirs
from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

APPLICATION = "aeneas-db"


# Root's servers run as an unprivileged account, which has no business in root's own folder.
def _default_home() -> Path:
    if os.geteuid() == 0:
        return Path("/var/lib", APPLICATION)
    return platformdirs.user_data_path(APPLICATION)


def _default_cache() -> Path:
    if os.geteuid() == 0:
        return Path("/var/cache", APPLICATION)
    return platformdirs.user_cache_path(APPLICATION)


class Settings(BaseSettings):
    """Where things are kept, and whose servers are used: with no URL, the embedded one."""

    model_config = SettingsConfigDict(env_prefix="AENEAS_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=_default_home)
    cache: Path = Field(default_factory=_default_cache)  # what can be downloaded or made again
    database_url: str | None = Field(default=None, repr=False)  # URLs may hold passwords
    broker_url: str | None = Field(default=None, repr=False)
    lease_seconds: float = Field(default=30, ge=1)  # before a dead worker's batch goes to another

    @field_validator("home", "cache")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    @property
    def compilation_cache(self) -> Path:
        return self.cache / "compiled"
