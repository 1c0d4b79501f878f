import random

import pytest

from support.archives import response, write_warc
from support.commands import TAXONOMY

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


@pytest.fixture
def prose():
    """Makes lower-case words that no other call repeats."""
    chance = random.Random(0)
    return lambda words: " ".join("".join(chance.choices(SYLLABLES, k=3)) for _ in range(words))


@pytest.fixture
def ingest(webgloss):
    """Takes each URL's paragraphs, of which the first is also the title."""

    def ingest(pages, taxonomy=TAXONOMY, date="2026-01-01T00:00:00Z"):
        records = (
            response(url, f'<html lang="en"><title>{lines[0]}</title><p>{"<p>".join(lines)}', date)
            for url, lines in pages.items()
        )
        warc = write_warc(webgloss.folder / "pages.warc", *records)
        webgloss("ingest", warc, "--taxonomy", taxonomy, "--filter", "none", "--workers", 1)

    return ingest
