"""Annotated pages as a folder: a mirror of each ingested folder, and a copy of each crawled page."""

import gzip
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from ...schemas.errors import Refusal, WebglossError
from ...schemas.models import digest
from ...schemas.records import Annotation
from ...schemas.urls import site_of
from ...streams.storage.folders import files_in, ingested_folders, modified_at
from ..markup.choices import with_mean_rating
from ..markup.eligibility import describe
from ..markup.render import render
from ..view.archive import Archive

_UNSAFE_IN_NAME = re.compile(r"[^\w.,=@+~-]+")
_LONGEST_NAME = 60
_DEEPEST = 8


@dataclass(frozen=True)
class Written:
    """An annotated page in its file, with a line on its reviews."""

    report: str
    path: Path
    warning: str | None


def write_folder(
    archive: Archive,
    annotations: Iterable[Annotation],
    output: Path,
    style: str,
    *,
    reviews_only: bool,
    compute_rating: bool = False,
) -> Iterator[Written]:
    folders = ingested_folders(archive.storage.settings)
    mirrors = {base: output if len(folders) == 1 else output / _distinct_name(base, folders) for base in folders}
    if any(mirrors[base].resolve() == folder for base, folder in folders.items()):
        raise WebglossError(
            f"{output} is the folder that was ingested: give another --output, so that it stays as it is"
        )
    output.mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    mirrored: set[str] = set()
    for annotation in annotations:
        page, text = archive.page(annotation), archive.text(annotation)
        rated_type = text.findings.rated_type
        annotation = with_mean_rating(annotation, rated_type) if compute_rating else annotation
        base, relative = _in_folder(annotation.url, folders)
        if base and base not in mirrored:
            mirrored.add(base)
            _copy_files(folders[base], mirrors[base], leave_out=[output, archive.storage.path])
        path = mirrors[base] / relative if base else _copy_path(annotation.url, output, taken)
        taken.add(str(path).casefold())
        warning = _how_outdated(annotation, folders[base], relative) if base else None
        try:
            content = render(page, text, annotation, style, reviews_only=reviews_only, in_place=bool(base))
        except Refusal as refusal:
            content, warning = page.content, f"it is copied as it was: {refusal.detail}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(content, mtime=0) if path.suffix.lower() == ".gz" else content)
        yield Written(describe(annotation, rated_type), path, warning)


def _how_outdated(annotation: Annotation, folder: Path, relative: Path) -> str | None:
    source = folder / relative
    if folder.is_dir() and not source.is_file():
        return f"it is not in {folder}: if you deleted it, run `webgloss prune --url {annotation.url}`"
    if source.is_file() and modified_at(source) > annotation.fetched_at:
        return "its source was edited after `ingest`, and this is the earlier version"
    return None


def _distinct_name(base: str, folders: dict[str, Path]) -> str:
    name = folders[base].name
    return (
        name if sum(folder.name == name for folder in folders.values()) == 1 else f"{name}-{digest(base.encode())[:8]}"
    )


def _in_folder(url: str, folders: dict[str, Path]) -> tuple[str | None, Path]:
    for base in sorted(folders, key=len, reverse=True):
        if url.startswith(base):
            relative = Path(os.fsdecode(unquote_to_bytes(url.removeprefix(base))))
            # A crawled page may share the base; its address must not choose where we write.
            inside = relative.parts and not relative.is_absolute() and ".." not in relative.parts
            is_there = os.path.isfile(folders[base] / relative)  # noqa: PTH113 (Path.is_file fails on a long name)
            is_file = is_there or relative.suffix.lower() not in ("", ".gz")
            if inside and is_file and "?" not in url and "%00" not in url:
                return base, relative
    return None, Path()


def _copy_files(folder: Path, mirror: Path, leave_out: list[Path]) -> None:
    for file in files_in(folder, leave_out) if folder.is_dir() else ():
        copy = mirror / file.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copyfile(file, copy)
        except shutil.SameFileError:
            raise WebglossError(f"{copy} is a link to {file}, which must stay as it is: remove the link") from None
        # A script stays runnable and a key private, and we can still write the markup.
        copy.chmod(stat.S_IMODE(file.stat().st_mode) | stat.S_IWUSR)


def _copy_path(url: str, output: Path, taken: set[str]) -> Path:
    """The file for a crawled page. Only files end in .html, so `/a` and `/a/b` can both be written."""
    site = site_of(url)
    *parents, last = [site or "files", *(url.partition("://")[2].partition("/")[2].split("/"))]
    names = [re.sub(r"(?i)\.html$", "_html", _safe(parent)) for parent in parents[:_DEEPEST] if parent]
    stem = _safe(re.sub(r"(?i)\.x?html?$", "", last) or "index")
    path = output.joinpath(*names, f"{stem}.html")
    return path.with_stem(f"{stem}-{digest(url.encode())[:8]}") if str(path).casefold() in taken else path


def _safe(segment: str) -> str:
    return _UNSAFE_IN_NAME.sub("_", unquote(segment))[:_LONGEST_NAME].strip(".") or "_"
