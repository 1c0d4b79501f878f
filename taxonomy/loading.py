"""Compiles taxonomy files, and caches the result by their content."""

import hashlib
import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from platformdirs import user_cache_path

from ..schemas.errors import WebglossError
from .options import TaxonomyOptions
from .packing import collector_paused, pack, unpack

DEFAULT_SOURCE = "geonames"
_LARGE_FILE_CONCEPTS = 5000

T = TypeVar("T")


class Compiled(Struct, frozen=True):
    """`notices` tell the user what we guessed or left out."""

    content: bytes
    notices: list[str]


def compile_taxonomy(sources: Sequence[str], options: TaxonomyOptions | None = None) -> Compiled:
    """Merges the sources in order. The same concepts give the same content, whatever their order or syntax."""
    options = options or TaxonomyOptions()
    contents = [(source, b"" if source == DEFAULT_SOURCE else _read(source)) for source in sources or [DEFAULT_SOURCE]]
    keys = _cache_keys(contents, options)
    with collector_paused():
        if (compiled := _cached(keys[-1], Compiled)) is None:
            _cache(keys[-1], compiled := _compile(contents, keys, options))
    return compiled


def _read(source: str) -> bytes:
    try:
        return Path(source).read_bytes()
    except OSError as error:
        cure = "Download it and name the file." if "://" in source else "Check the path."
        raise WebglossError(f"Cannot read the taxonomy {source}: {error.strerror}. {cure}") from error


def _compile(contents: list[tuple[str, bytes]], keys: list[str], options: TaxonomyOptions) -> Compiled:
    """The drafts after each large file are cached too, so that an edit to a later one does not parse it again."""
    # A cache hit needs none of the parsers.
    from .drafts import Drafts
    from .finishing import finish
    from .formats.formats import add_file
    from .geonames import add_geonames

    options.check()
    earlier = (
        (count, _cached(keys[count - 1] + "-drafts", tuple[Drafts, list[str], bool]))
        for count in range(len(contents) - 1, 0, -1)
    )
    done, (drafts, notices, has_popularity) = next(((n, state) for n, state in earlier if state), (0, ({}, [], False)))
    for (source, content), key in zip(contents[done:], keys[done:], strict=True):
        before = len(drafts)
        if source == DEFAULT_SOURCE:
            add_geonames(drafts)
            has_popularity |= options.popularity == "population"
        else:
            has_popularity |= add_file(drafts, content, Path(source).name, options, notices)
        if len(drafts) - before >= _LARGE_FILE_CONCEPTS:
            _cache(key + "-drafts", (drafts, notices, has_popularity))
    name = " + ".join(Path(source).name for source, _ in contents)
    if options.popularity and not has_popularity:
        raise WebglossError(f"{name} has no property or column {options.popularity!r}: check --popularity.")
    taxonomy = finish(drafts, name, options, notices)
    if all(concept.is_class for concept in taxonomy.concepts.values()):
        cure = "give each a row or, in RDF, an IRI and a skos:prefLabel or an rdfs:label"
        raise WebglossError(f"{name} has no concept to look for: {cure}.")
    return Compiled(taxonomy.to_bytes(), notices)


def _cache_folder() -> Path:
    return Path(os.environ.get("WEBGLOSS_CACHE") or user_cache_path("webgloss"))


def _cache_keys(contents: list[tuple[str, bytes]], options: TaxonomyOptions) -> list[str]:
    """For each file with those before it. They cover this package's own files, so no upgrade meets a stale entry."""
    here = Path(__file__).parent
    parts = [path.read_bytes() for path in sorted([*here.rglob("*.py"), *here.glob("data/*")])]
    key, keys = hashlib.sha256(b"".join([*parts, repr(options).encode()])), []
    for source, content in contents:
        for part in (Path(source).name.encode(), content):
            key.update(hashlib.sha256(part).digest())
        keys.append(key.hexdigest())
    return keys


def _cached(key: str, shape: type[T]) -> T | None:
    try:
        return unpack((_cache_folder() / "taxonomies" / key).read_bytes(), "cache entry", 1, shape)
    except (OSError, WebglossError):
        return None


def _cache(key: str, value: object) -> None:
    with suppress(OSError):  # a full or read-only cache only costs time
        entry = pack(msgspec.msgpack.encode(value), "cache entry", 1, level=-1, in_frames=False)
        _write_atomically(_cache_folder() / "taxonomies" / key, entry)


def _write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, path.name)
        partial.write_bytes(content)
        partial.replace(path)
