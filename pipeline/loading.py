"""`webgloss.load`: a model in the caller's own process."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from ..schemas.errors import Refusal, WebglossError
from ..schemas.timestamps import now

if TYPE_CHECKING:
    from ..streams.stages.engine import Engine

FilePath = str | os.PathLike[str]


class LoadedModel:
    """A model that is ready to annotate."""

    def __init__(self, engine: "Engine") -> None:
        self._engine = engine

    def annotate(self, content: str | bytes, url: str | None = None) -> dict[str, Any]:
        """The record of text, HTML or a PDF. `url` says where it is published; nothing is fetched or stored."""
        from ..crawler.admission import SizeLimits, admit_content
        from ..crawler.frontier.seeds import typed_url
        from ..streams.runners.worker import run_here
        from .annotating import UNNAMED_URL, annotate_page

        if not isinstance(content, str | bytes):
            raise WebglossError(f"annotate takes text or HTML as str or bytes, not {type(content).__name__}")
        try:
            page = admit_content(typed_url(url) if url else UNNAMED_URL, now(), content, SizeLimits())
            annotated = annotate_page(partial(run_here, self._engine), page, self._engine.model.id)
        except Refusal as refusal:
            raise WebglossError(f"the page was refused ({refusal})") from None
        return msgspec.json.decode(msgspec.json.encode(annotated.annotation))

    def __repr__(self) -> str:
        return f"<webgloss model {self._engine.model.id}>"


def load(
    taxonomy: FilePath | Iterable[FilePath] = (),
    *,
    workspace: FilePath | None = None,
    popularity: str | None = None,
    filter: str | None = None,
    linker: str | None = None,
    min_score: float | None = None,
    ner: str | None = None,
    item_type: str | None = None,
    annotator: str | Iterable[str] = (),
    label_column: str | None = None,
    encoding: str | None = None,
    language: str | Iterable[str] = (),
    display_language: str | None = None,
    comments: bool | None = None,
    branch: str | Iterable[str] = (),
) -> LoadedModel:
    """Load a model. The arguments are the commands' options; with `workspace`, they change its active model."""
    from ..streams.models.recipes import ModelOverrides, active_recipe, choose_recipe
    from ..streams.stages.engine import Engine
    from .workspace import Workspace

    overrides = ModelOverrides(
        taxonomy=_several(taxonomy),
        popularity=popularity,
        filter=filter,
        linker=linker,
        min_score=min_score,
        ner=ner,
        item_type=item_type,
        annotator=_several(annotator),
        label_column=label_column,
        encoding=encoding,
        language=_several(language),
        display_language=display_language,
        comments=comments,
        branch=_several(branch),
    )
    base = None if workspace is None else active_recipe(Workspace(Path(workspace)).storage)
    if workspace is not None and not base:
        raise WebglossError(f"the workspace in {workspace} has no model yet: crawl or ingest first")
    engine = Engine(choose_recipe(overrides, base).bundle)
    engine.load()
    return LoadedModel(engine)


def _several(given: FilePath | Iterable[FilePath]) -> tuple[str, ...]:
    return tuple(map(str, [given] if isinstance(given, str | os.PathLike) else given))
