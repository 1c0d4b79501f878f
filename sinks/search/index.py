"""The tantivy index of the current view. It holds nothing of the taxonomy, and of the pages only their URLs."""

from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from tantivy import Document, Index, Schema, SchemaBuilder, Searcher

from ...schemas.models import digest
from ...schemas.records import Annotation
from ...schemas.urls import site_names, site_of
from ...streams.models.annotators import spans_of, values_of
from ...taxonomy.taxonomy import Taxonomy
from ..view.archive import Archive, day_of
from .words import fold

FOLDER = "index"

_HEAP_BYTES = 32_000_000


def _schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_bytes_field("url", stored=True)
    for name in ("title", "text"):
        builder.add_text_field(name, tokenizer_name="whitespace")
    builder.add_text_field("entity", tokenizer_name="raw", index_option="freq")
    for name in ("key", "site", "span", "subject"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("day", fast=True)
    return builder.build()


SCHEMA = _schema()


def open_index(folder: Path, *, read_only: bool = False) -> Searcher:
    """Open the index to search it. That takes a lock in its folder, so a read-only one is opened through links."""
    with TemporaryDirectory() if read_only else nullcontext(str(folder)) as place:
        for file in folder.iterdir() if read_only else ():
            if file.suffix != ".lock":
                Path(place, file.name).symlink_to(file.resolve())
        index = Index.open(place)
        index.config_reader("manual")
        return index.searcher()


def span_term(name: str, text: str | None) -> str:
    """The index's term for any result of the annotator, or for one that reads `text` in any case and spacing."""
    return name if text is None else f"{name}={_key(' '.join(text.casefold().split()))}"


def result_terms(name: str, result: object) -> set[str]:
    """The terms that find an annotator's result: by the text of its spans, by its values, and by having any."""
    texts = {*(span["text"] for span in spans_of(result)), *values_of(result)}
    return {span_term(name, text) for text in (*texts, *([None] if result else []))}


def key_term(url: str) -> str:
    return _key(url)


def day_number(day: str) -> int:
    return int(day.replace("-", ""))


class IndexWriter:
    """The sink that writes the index."""

    def __init__(self, folder: Path, archive: Archive, position: int | None) -> None:
        if position is not None:
            open_index(folder)  # or else a missing one would be made, empty
        index = Index(SCHEMA, str(folder))
        index.config_reader("manual")
        self._writer = index.writer(_HEAP_BYTES, num_threads=1)

    def put(self, annotation: Annotation) -> None:
        self.remove(annotation.url)
        self._writer.add_document(_document(annotation))

    def remove(self, url: str) -> None:
        self._writer.delete_documents_by_term("key", key_term(url))

    def change_taxonomy(self, old: Taxonomy | None, new: Taxonomy) -> None:
        """Nothing to do: a search asks the taxonomy itself."""

    def commit(self) -> None:
        self._writer.commit()

    def close(self) -> None:
        self._writer.wait_merging_threads()


def _document(annotation: Annotation) -> Document:
    document = Document()
    document.add_bytes("url", annotation.url.encode())
    document.add_text("key", key_term(annotation.url))
    document.add_text("title", fold(annotation.title or ""))
    document.add_text("text", fold(annotation.text))
    document.add_integer("day", day_number(day_of(annotation)))
    for site in site_names(site_of(annotation.url)):
        document.add_text("site", site)
    for mention in annotation.mentions:
        document.add_text("entity", mention.iri)
    for subject in annotation.subjects:
        document.add_text("subject", subject.iri)
    for name, result in annotation.annotators.items():
        for term in result_terms(name, result):
            document.add_text("span", term)
    return document


def _key(text: str) -> str:
    """A short digest of the text, since tantivy silently drops a very long term."""
    return digest(text.encode(errors="replace"))[:24]
