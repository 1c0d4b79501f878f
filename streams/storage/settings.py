"""What a workspace remembers between commands."""

from typing import Any, TypeVar

import msgspec

from .database import Database

T = TypeVar("T")


class Settings:
    """JSON values by name. To change a name or its meaning takes an upgrade step."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str, kind: type[T]) -> T | None:
        value = self._database.value("SELECT value FROM settings WHERE name = ?", name)
        return None if value is None else msgspec.json.decode(value, type=kind)

    def set(self, name: str, value: Any) -> None:
        encoded = msgspec.json.encode(value).decode()
        with self._database.transaction():
            self._database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, encoded)

    def remove(self, name: str) -> None:
        with self._database.transaction():
            self._database.execute("DELETE FROM settings WHERE name = ?", name)
