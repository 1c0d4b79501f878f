"""A page's JSON-LD, read as leniently as search engines read it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import turbohtml

Thing = dict[str, Any]
"""An item of any syntax, shaped like JSON-LD."""

Scripts = dict[turbohtml.Element, Any]
"""Each JSON-LD script with its data, which is None where the script is broken."""

_START = re.compile(r"(?<!CDATA)\[\s*+\{|\{")
_STRING_OR_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[}\]])', re.DOTALL)


def scripts_of(tree: turbohtml.Document) -> Scripts:
    scripts = (each for each in tree.iter_elements("script") if "ld+json" in (each.attr("type") or "").lower())
    return {script: _data(script.text) for script in scripts}


def main_things(data: Iterable[Any], left_out: Sequence[str] = ()) -> Iterator[Thing]:
    """The items that describe the page itself, outer ones first, less those of the types `left_out`."""
    items = list(data)
    for item in items:  # grows as it goes
        if isinstance(item, list):
            items.extend(item)
        elif isinstance(item, dict) and item.get("@type") not in left_out:
            yield item
            items.extend(item[key] for key in ("@graph", "mainEntity") if key in item)


def _data(script: str) -> Any:
    """Comment marks around the data, raw newlines and trailing commas are forgiven."""
    opening = _START.search(script)
    start = opening.start() if opening else 0
    decoder = json.JSONDecoder(strict=False)
    for repair in (str, lambda text: _STRING_OR_COMMA.sub(lambda found: found[1] or "", text)):
        try:
            return decoder.raw_decode(repair(script[start:]))[0]
        except (ValueError, RecursionError):
            continue
    return None
