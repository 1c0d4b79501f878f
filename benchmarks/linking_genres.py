"""Reads the documents that were written to check the linker on genres other than the gold's.

A line is a document, or `#name` to start a genre. `[text|Q1]` is a mention of a Wikidata entity; `[text|?]` is ignored.
"""

import re
from pathlib import Path

import msgspec

from webgloss.streams.tagging.evaluation import GoldDocument

_MARKED = re.compile(r"\[([^|\]]+)\|(Q\d+|\?)\]")


def read_genres(path: Path) -> dict[str, list[GoldDocument]]:
    genres: dict[str, list[GoldDocument]] = {}
    documents: list[GoldDocument] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line[1:].isalpha() and line.startswith("#"):
            documents = genres.setdefault(line[1:], [])
        else:
            documents.append(_document(line, f"{path.name}:{number}"))
    return genres


def _document(line: str, url: str) -> GoldDocument:
    mentions, ignore = [], []
    for marked in _MARKED.finditer(line):
        start = len(_MARKED.sub(r"\1", line[: marked.start()]))
        end = start + len(marked[1])
        if marked[2] == "?":
            ignore.append((start, end))
        else:
            mentions.append({"start": start, "end": end, "iri": f"http://www.wikidata.org/entity/{marked[2]}"})
    record = {"url": url, "text": _MARKED.sub(r"\1", line), "mentions": mentions, "ignore": ignore}
    return msgspec.convert(record, GoldDocument)
