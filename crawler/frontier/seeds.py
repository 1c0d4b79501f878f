"""Seeds, as people type them and as spreadsheets save them."""

import csv
import io
import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...schemas.errors import WebglossError
from ...schemas.models import digest
from ...streams.storage.log import Log
from ...streams.storage.pages import has_heard_of
from ...taxonomy.decoding import decode
from ..feeds.opml import is_opml, subscriptions
from ..urls import normalise, without_session

logger = logging.getLogger(__name__)

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:(?!\d+(?:[/?#]|$))")
_LOCAL_HOST = re.compile(r"(?:localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:]+\]|[^/:]+(?=:\d))(?!:443\b)(?:[:/?#]|$)", re.I)
_ADDRESS = re.compile(
    r"https?://\S|(?:localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f]*:[0-9a-f:]+\]"
    r"|[\w-]+(?:\.[\w-]+)*\.[^\W\d_][\w-]+|[\w-]+(?=:\d\d+(?:/|$)))(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
)
_HEADER = re.compile(
    r"(?:(?:seed|start|page|web|site|website)[ _]?)?(?:urls?|links?|address|sites?|seeds?|domains?|homepage)",
    re.IGNORECASE,
)
# No title starts like this, so it is an address with a slip in it.
_MISTYPED = re.compile(r"\S*(?::/|//)|www\W|[\w.-]+\.[a-z]{2,}[,;]")
_QUOTES = "<>\"'“”"
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))

Rows = list[tuple[int, list[str]]]


def typed_url(text: str) -> str:
    """The URL that a user typed. With no scheme it is https, or http for localhost, an IP address or a given port."""
    typed = text.translate(_INVISIBLE).strip().strip(_QUOTES)
    if _SCHEME.match(typed):
        url = normalise(typed)
    else:
        typed = typed.removeprefix("//")
        url = (
            normalise(("http://" if _LOCAL_HOST.match(typed) else "https://") + typed)
            if _ADDRESS.match(typed)
            else None
        )
    if url is None or "\t" in typed:
        cure = (
            "`webgloss ingest` takes files" if typed.startswith("file:") or Path(typed[:200]).exists() else "check it"
        )
        raise WebglossError(f"{text!r} is not an http or https address: {cure}")
    if "@" in re.split(r"[/?#]", typed.partition("://")[2])[0]:
        raise WebglossError(f"the address of {url} carries a user name, and webgloss does not log in: leave it out")
    return url


def stored_url(log: Log, text: str) -> str:
    """The stored URL that the user means."""
    return next((url for url in url_spellings(text) if has_heard_of(log, url)), text)


def url_spellings(text: str) -> list[str]:
    """The URLs that a text may mean: exactly as typed, as the crawler would spell it, or as a file's."""
    spellings = [text, text.partition("#")[0]]
    with suppress(WebglossError):
        url = typed_url(text)
        spellings += [url, url.replace("https://", "http://", 1)] if "://" not in text else [url]
        spellings.append(without_session(url))
    with suppress(OSError, ValueError):
        spellings += [] if "://" in text else [Path(text).resolve().as_uri()]
    return spellings


def read_seeds(file: Path) -> list[str]:
    """OPML, or one address a row, alone or in a table. Rows above the first address are a title or a header."""
    text = decode(file.read_bytes(), str(file), logger.warning).translate(_INVISIBLE)
    tables = (rows for delimiter in "\t;," if _is_table(rows := _rows(text, delimiter), delimiter))
    listed = subscriptions(text, str(file)) if is_opml(text) else _named_columns(next(tables, [])) or _rows(text, None)
    seeds: list[str] = []
    for line, cells in listed:
        try:
            if not (_addresses(cells) or any(map(_HEADER.fullmatch, cells))) and (seeds or _MISTYPED.match(cells[0])):
                raise WebglossError(f"{' '.join(cells)[:80]!r} is not an address: correct it, or start the line with #")
            seeds += map(typed_url, _addresses(cells))
        except WebglossError as error:
            raise WebglossError(f"{file}, line {line}: {error}") from None
    if not seeds:
        raise WebglossError(f"{file} has no address in it: write one on each line")
    return seeds


def crawl_id(seeds: Iterable[str]) -> str:
    return digest("\n".join(sorted(set(seeds))).encode())[:12]


def _rows(text: str, delimiter: str | None) -> Rows:
    """The file's rows with their line numbers, less empty rows and comments."""
    if delimiter is None:
        rows = [(number, [line.rstrip(",; \t")]) for number, line in enumerate(text.splitlines(), 1)]
    else:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, cells) for cells in reader]
        except csv.Error:
            return []
    rows = [(line, [re.split(r"\s#", cell)[0].strip().strip(_QUOTES) for cell in cells]) for line, cells in rows]
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("#")]


def _split(rows: Rows) -> tuple[list[list[str]], Rows]:
    """The cells of the titles and the header, and the rows from the first address on."""
    first = next((n for n, (_, cells) in enumerate(rows) if _addresses(cells)), len(rows))
    return [cells for _, cells in rows[:first]], rows[first:]


def _named_columns(rows: Rows) -> Rows:
    """The rows with only the columns that a header names as addresses, so that a logo's address is no seed."""
    head, body = _split(rows)
    named = {place for cells in head for place, cell in enumerate(cells) if len(cells) > 1 and _HEADER.fullmatch(cell)}
    places = [place for place in sorted(named) if any(_addresses(cells[place : place + 1]) for _, cells in body)]
    if not places:
        return rows
    # A row with a single cell was typed in later, and may be just an address.
    narrowed = (
        (line, [c for n, c in enumerate(cells) if c and (n in places or len(cells) == 1)]) for line, cells in rows
    )
    return [(line, cells) for line, cells in narrowed if cells]


def _is_table(rows: Rows, delimiter: str) -> bool:
    """Whether `delimiter` separates columns.

    Commas and semicolons also occur within addresses, so that takes a header, or the delimiter in every row.
    """
    head, numbered = _split(rows)
    body = [cells for _, cells in numbered]
    widths = {len(cells) for cells in body}
    if any(len(cells) > 1 and (any(map(_HEADER.fullmatch, cells)) or widths == {len(cells)}) for cells in head):
        return True
    runs_on = delimiter != "\t" and all(
        re.fullmatch(r"\S*[=/.]\S*", cells[-1]) and "://" not in cells[-1] for cells in body
    )
    return (
        bool(body) and all(len(cells) > 1 for cells in body) and not (runs_on and all(_addresses(c[:1]) for c in body))
    )


def _addresses(cells: list[str]) -> list[str]:
    """A row's addresses: every cell that starts with a scheme, or else the first that looks most like one."""
    bare = sorted(filter(_ADDRESS.match, cells), key=lambda cell: not cell.lower().startswith("www."))
    found = [cell for cell in cells if re.match(r"[a-zA-Z]+://", cell)] or bare[:1]
    return [part for cell in found for part in re.split(r"[,;]?\s+(?=https?://)", cell)]
