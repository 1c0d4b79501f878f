"""The folders that a workspace has ingested, which `export` mirrors."""

import os
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path

from ...schemas.timestamps import from_micros
from .settings import Settings

_SETTING = "folders"
_NOT_CONTENT = {".git", ".hg", ".svn"}


def ingested_folders(settings: Settings) -> dict[str, Path]:
    """By the URL that their files' URLs start with."""
    return {base: Path(folder) for base, folder in (settings.get(_SETTING, dict[str, str]) or {}).items()}


def remember_folder(settings: Settings, base: str, folder: Path) -> None:
    folders = ingested_folders(settings) | {base: folder.resolve()}
    settings.set(_SETTING, {base: str(folder) for base, folder in folders.items()})


def _raise(error: OSError) -> None:
    raise error


def files_in(folder: Path, leave_out: Iterable[Path], unreadable: Callable[[OSError], None] = _raise) -> Iterator[Path]:
    """Regular files at any depth, in a fixed order."""
    unwanted = {path.resolve() for path in leave_out}
    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(f for f in folders if f not in _NOT_CONTENT and Path(parent, f).resolve() not in unwanted)
        yield from (file for name in sorted(names) if (file := Path(parent, name)).is_file())


def modified_at(file: Path) -> datetime:
    return from_micros(file.stat().st_mtime_ns // 1000)
