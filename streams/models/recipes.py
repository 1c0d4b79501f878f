"""From what the user asks for to a model."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from ...schemas.errors import WebglossError
from ...schemas.linking import LinkOptions
from ...schemas.models import FILTER_CODE, TAGGING_CODE, FilterOptions, Model, digest
from ...taxonomy.loading import DEFAULT_SOURCE, compile_taxonomy
from ..storage.storage import Storage
from . import annotators
from .bundles import Bundle, read_bundle
from .registry import Registry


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

    def __bool__(self) -> bool:
        return any(getattr(self, field.name) not in (None, ()) for field in fields(self))


class Sources(Struct, frozen=True):
    """The files on this machine that a model was made from, so that an edit to one of them is noticed."""

    taxonomy: tuple[str, ...] = ()
    popularity: str | None = None
    annotators: dict[str, str] = {}


@dataclass(frozen=True)
class Recipe:
    """A bundle, with the files that it was made from."""

    bundle: Bundle
    sources: Sources
    taxonomy_name: str

    def having_learned(self, learned: bytes) -> "Recipe":
        model = structs.replace(self.bundle.model, learned=digest(learned))
        return replace(self, bundle=replace(self.bundle, model=model, learned=learned))


def stored_recipe(storage: Storage, model: str) -> Recipe:
    """As this release would run it: a model of an earlier release gets our stage code, and so another id."""
    sources = storage.settings.get(f"sources:{model}", Sources) or Sources()
    name = Registry.read(storage.log).models[model].taxonomy_name
    return Recipe(read_bundle(storage, model).upgraded(), sources, name)


def remember_sources(storage: Storage, recipe: Recipe) -> None:
    storage.settings.set(f"sources:{recipe.bundle.model.id}", recipe.sources)


def active_recipe(storage: Storage) -> Recipe | None:
    active = Registry.read(storage.log).active
    return stored_recipe(storage, active) if active else None


def make_recipe(overrides: ModelOverrides, base: Recipe | None = None) -> Recipe:
    """`base` with `overrides`, and with its files as they are now. Where they are gone, the stored copies serve."""
    before = base.sources if base else Sources(taxonomy=(DEFAULT_SOURCE,))
    files = tuple(source if source == DEFAULT_SOURCE else str(Path(source).resolve()) for source in overrides.taxonomy)
    files = files or before.taxonomy
    popularity = overrides.popularity or (
        None if overrides.taxonomy and files != before.taxonomy else before.popularity
    )
    if base and not overrides.taxonomy and not (files and all(map(_is_here, files))):
        if overrides.popularity:
            raise WebglossError("--popularity needs the taxonomy's files: give --taxonomy FILE too")
        taxonomy, name = base.bundle.taxonomy, base.taxonomy_name
    else:
        taxonomy = compile_taxonomy(overrides.taxonomy or files, popularity)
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
            old.filter if old else FilterOptions(),
            name=overrides.filter,
            max_nesting=overrides.max_nesting,
            ner=overrides.ner,
            item_type=overrides.item_type,
        ),
        link=_with(old.link if old else LinkOptions(), linker=overrides.linker, min_score=overrides.min_score),
        annotators=tuple(specs.values()),
    )
    bundle = Bundle(model, taxonomy, base.bundle.learned if base else None, tuple(code[n] for n in specs if n in code))
    return Recipe(bundle, Sources(files, popularity, references), name)


def choose_recipe(overrides: ModelOverrides, base: Recipe | None) -> Recipe:
    """For a command that stores nothing: `base` exactly as it is, unless there are overrides."""
    return base if base and not overrides else make_recipe(overrides, base)


def _is_here(source: str) -> bool:
    return source == DEFAULT_SOURCE or Path(source).exists()


def _with(options: Any, **overrides: Any) -> Any:
    """An empty string takes an option away."""
    return structs.replace(options, **{k: None if v == "" else v for k, v in overrides.items() if v is not None})
