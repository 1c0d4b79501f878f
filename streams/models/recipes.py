"""From what the user asks for to a model."""

import logging
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from ...schemas.errors import WebglossError
from ...schemas.limits import ADDITIONS, PROJECT_FILE
from ...schemas.linking import LinkOptions
from ...schemas.models import DEFAULT_FILTER, FILTER_CODE, TAGGING_CODE, FilterOptions, Model, digest
from ...taxonomy.loading import DEFAULT_SOURCE, compile_taxonomy
from ...taxonomy.options import TaxonomyOptions
from ..storage.storage import Storage
from . import annotators
from .bundles import Bundle, read_bundle
from .registry import Registry

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelOverrides:
    """The model options of one command. What is not given stays as it was."""

    taxonomy: tuple[str, ...] = ()
    popularity: str | None = None
    filter: str | None = None
    max_nesting: int | None = None
    ner: str | None = None
    item_type: str | None = None
    linker: str | None = None
    min_score: float | None = None
    annotator: tuple[str, ...] = ()
    drop_annotator: tuple[str, ...] = ()
    label_column: str | None = None
    encoding: str | None = None
    language: tuple[str, ...] = ()
    display_language: str | None = None
    comments: bool | None = None
    branch: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return any(getattr(self, field.name) not in (None, ()) for field in fields(self))

    def reading(self, before: TaxonomyOptions) -> TaxonomyOptions:
        """`before`, with what this command says about how to read the taxonomy."""
        return _with(
            before,
            popularity=self.popularity,
            label_column=self.label_column,
            encoding=self.encoding,
            languages=tuple(filter(None, re.split(r"[, ]", ",".join(self.language)))) if self.language else None,
            display_language=self.display_language,
            branches=tuple(filter(None, self.branch)) if self.branch else None,
        )


class Sources(TaxonomyOptions, frozen=True):
    """The files on this machine that a model was made from, and how to read them, so that an edit is noticed."""

    taxonomy: tuple[str, ...] = ()
    annotators: dict[str, str] = {}  # noqa: RUF012

    @property
    def options(self) -> TaxonomyOptions:
        return TaxonomyOptions(**{name: getattr(self, name) for name in TaxonomyOptions.__struct_fields__})

    def with_paths(self, change: Callable[[str], str]) -> "Sources":
        files = tuple(file if file == DEFAULT_SOURCE else change(file) for file in self.taxonomy)
        scripts = {name: change(each) if ":" in each else each for name, each in self.annotators.items()}
        return structs.replace(self, taxonomy=files, annotators=scripts)


@dataclass(frozen=True)
class Recipe:
    """A bundle, with the files that it was made from."""

    bundle: Bundle
    sources: Sources
    taxonomy_name: str

    def having_learned(self, learned: bytes) -> "Recipe":
        model = structs.replace(self.bundle.model, learned=digest(learned))
        return replace(self, bundle=replace(self.bundle, model=model, learned=learned))

    def without_options(self) -> "Recipe":
        """The same taxonomy and what was learned, with no annotators and every option at its default."""
        model = structs.replace(
            self.bundle.model, filter=FilterOptions(DEFAULT_FILTER), link=LinkOptions(), annotators=()
        )
        return replace(self, bundle=replace(self.bundle, model=model, annotators=()), sources=Sources())


def stored_recipe(storage: Storage, model: str) -> Recipe:
    """A stored model's recipe on the installed stage code, which may give the model another id."""
    name = Registry.read(storage.log).models[model].taxonomy_name
    return Recipe(read_bundle(storage, model).upgraded(), stored_sources(storage, model), name)


def stored_sources(storage: Storage, model: str) -> Sources:
    sources = storage.settings.get(f"sources:{model}", Sources) or Sources()
    return sources.with_paths(lambda path: os.path.normpath(storage.path.resolve().parent / path))


def remember_sources(storage: Storage, model: str, sources: Sources) -> None:
    """Within a project's folder the paths are relative, so that a copy of the folder has its own files."""
    if ((folder := storage.path.resolve().parent) / PROJECT_FILE).exists():
        sources = sources.with_paths(lambda path: path.removeprefix(f"{folder}/"))
    storage.settings.set(f"sources:{model}", sources)


def active_recipe(storage: Storage) -> Recipe | None:
    active = Registry.read(storage.log).active
    return stored_recipe(storage, active) if active else None


def make_recipe(overrides: ModelOverrides, base: Recipe | None = None) -> Recipe:
    """`base` with `overrides`, and with its files as they are now. Where they are gone, the stored copies serve."""
    before = base.sources if base else Sources(taxonomy=(DEFAULT_SOURCE,))
    files = tuple(source if source == DEFAULT_SOURCE else str(Path(source).resolve()) for source in overrides.taxonomy)
    files = files or before.taxonomy
    is_related = not set(files).isdisjoint(before.taxonomy) or files == before.taxonomy
    # A new edition may come under another name. If it lacks the branches, that is said.
    options = overrides.reading(before.options if is_related else TaxonomyOptions(branches=before.branches))
    for file in set(before.taxonomy).difference(files):
        if file.endswith(ADDITIONS):
            logger.warning(f"Your additions are left out. To keep them, add --taxonomy {file}")
    if base and not overrides.taxonomy and not (files and all(map(_is_here, files))):
        if options != before.options:
            raise WebglossError("an option about how to read the taxonomy needs its files: give --taxonomy FILE too")
        taxonomy, name = base.bundle.taxonomy, base.taxonomy_name
    else:
        compiled = compile_taxonomy(overrides.taxonomy or files, options)
        taxonomy = compiled.content
        for notice in () if base and base.bundle.taxonomy == taxonomy else compiled.notices:
            logger.warning(notice)
        name = " + ".join(Path(file).name for file in files)

    old = base.bundle.model if base else None
    specs = {spec.name: spec for spec in old.annotators} if old else {}
    code = {kept.name: kept for kept in base.bundle.annotators} if base else {}
    references = dict(before.annotators)
    for dropped in overrides.drop_annotator:
        if not specs.pop(dropped, None):
            raise WebglossError(f"the model has no annotator {dropped!r}: `webgloss models` shows those that it has")
        references.pop(dropped, None)
    still_here = [reference for reference in references.values() if _is_here(reference.rpartition(":")[0] or ".")]
    named = [annotators.find_code(reference).name for reference in set(map(annotators.absolute, overrides.annotator))]
    if twice := [name for name in named if named.count(name) > 1]:
        raise WebglossError(f"two annotators are called {twice[0]!r}, and results go by name: rename one function")
    for reference in [*still_here, *overrides.annotator]:
        found = annotators.find_code(reference)
        specs[found.name], code[found.name], references[found.name] = found.spec, found, annotators.absolute(reference)

    model = Model(
        filter_code=FILTER_CODE,
        tagging_code=TAGGING_CODE,
        taxonomy=digest(taxonomy),
        learned=old.learned if old else None,
        filter=_with(
            old.filter if old else FilterOptions(DEFAULT_FILTER),
            name=overrides.filter,
            max_nesting=overrides.max_nesting,
            ner=overrides.ner,
            item_type=overrides.item_type,
            comments=overrides.comments,
        ),
        link=_with(old.link if old else LinkOptions(), linker=overrides.linker, min_score=overrides.min_score),
        annotators=tuple(specs.values()),
    )
    bundle = Bundle(model, taxonomy, base.bundle.learned if base else None, tuple(code[n] for n in specs if n in code))
    return Recipe(bundle, Sources(**structs.asdict(options), taxonomy=files, annotators=references), name)


def choose_recipe(overrides: ModelOverrides, base: Recipe | None) -> Recipe:
    """The recipe for a command that stores nothing: `base` exactly as it is, unless there are overrides."""
    return base if base and not overrides else make_recipe(overrides, base)


def _is_here(source: str) -> bool:
    return source == DEFAULT_SOURCE or Path(source).exists()


def _with(options: Any, **overrides: Any) -> Any:
    """The options with those overrides that are given. An empty string unsets an option."""
    return structs.replace(options, **{k: None if v == "" else v for k, v in overrides.items() if v is not None})
