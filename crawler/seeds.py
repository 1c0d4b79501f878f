"""Seeds, as people type them and as spreadsheets save them."""

import csv
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..schemas.errors import WebglossError
from ..schemas.models import digest
from ..streams.log import Log
from ..taxonomy.tables import decode
from .urls import normalise

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:(?!\d+(?:[/?#]|$))")
_LOCAL_HOST = re.compile(r"(?:localhost|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:]+\]|[^/:]+(?=:\d))(?!:443\b)(?:[:/?#]|$)", re.I)
_ADDRESS = re.compile(
    r"https?://\S|(?:localhost|\d+\.\d+\.\d+\.\d+|[\w-]+(?:\.[\w-]+)*\.[^\W\d_][\w-]+|[\w-]+(?=:\d\d+(?:/|$)))(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))


def typed_url(text: str) -> str:
    """With no scheme it is https, or http for localhost, an IP address or a port of its own."""
    typed = text.translate(_INVISIBLE).strip().strip("<>\"'“”")
    if _SCHEME.match(typed):
        url = normalise(typed)
    else:
        typed = typed.removeprefix("//")
        url = (
            normalise(("http://" if _LOCAL_HOST.match(typed) else "https://") + typed)
            if _ADDRESS.match(typed)
            else None
        )
    if url is None:
        cure = (
            "`webgloss ingest` takes files" if typed.startswith("file:") or Path(typed[:200]).exists() else "check it"
        )
        raise WebglossError(f"{text!r} is not an http or https address: {cure}")
    if "@" in re.split(r"[/?#]", typed.partition("://")[2])[0]:
        raise WebglossError(f"the address of {url} carries a user name, and webgloss does not log in: leave it out")
    return url


def stored_url(log: Log, text: str) -> str:
    """The stored URL that the user means: exactly as typed, as the crawler would spell it, or a file's."""
    spellings = [text, text.partition("#")[0]]
    with suppress(WebglossError):
        url = typed_url(text)
        spellings += [url, url.replace("https://", "http://", 1)] if "://" not in text else [url]
    with suppress(OSError, ValueError):
        spellings.append(Path(text).resolve().as_uri())
    sql = "SELECT 1 FROM records WHERE topic IN ('pages', 'skips') AND url = ? LIMIT 1"
    return next((url for url in spellings if log.database.value(sql, url)), text)


def read_seeds(file: Path) -> list[str]:
    """One address a row, alone or in a table. Rows above the first address are taken for a title or a header."""
    lines = decode(file.read_bytes(), str(file)).translate(_INVISIBLE).splitlines()
    rows = [
        (n, line.strip())
        for n, line in enumerate(lines, 1)
        if line.strip(' \t,;"\xa0') and not line.lstrip(' "').startswith("#")
    ]
    delimiter = _delimiter([line for _, line in rows])
    seeds: list[str] = []
    for number, line in rows:
        cells = [re.split(r"\s+#", cell)[0].strip().strip("<>\"'“”") for cell in _cells(line, delimiter)]
        addresses = [cell for cell in cells if "://" in cell] or [cell for cell in cells if _ADDRESS.match(cell)][:1]
        try:
            if seeds and not addresses and line != rows[0][1]:
                raise WebglossError(f"{line[:80]!r} is not an address: correct it, or start the line with #")
            seeds += [typed_url(part) for cell in addresses for part in re.split(r"[\s,;]+(?=https?://)(?<=\s)", cell)]
        except WebglossError as error:
            raise WebglossError(f"{file}, line {number}: {error}") from None
    if not seeds:
        raise WebglossError(f"{file} has no address in it: write one on each line")
    return seeds


def crawl_id(seeds: Iterable[str]) -> str:
    return digest("\n".join(sorted(set(seeds))).encode())[:12]


def _delimiter(lines: list[str]) -> str | None:
    """Commas and semicolons also occur within addresses, so they divide cells only where every row has them."""
    body = lines[next((n for n, line in enumerate(lines) if "." in line or ":" in line), 0) :]
    if any("\t" in line for line in lines):
        return "\t"
    for delimiter in ";,":
        everywhere = all(len(_cells(line, delimiter)) > 1 for line in body)
        # With no header to show it, a row is a table's only if its address is not just running on.
        runs_on = len(body) == len(lines) and all(
            re.match(rf"\S*[/?][^\s{delimiter}]*{delimiter}\S*[=/.]\S*$", line) for line in body
        )
        if everywhere and not runs_on:
            return delimiter
    return None


def _cells(line: str, delimiter: str | None) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter)) if delimiter else [line.rstrip(",;")]
