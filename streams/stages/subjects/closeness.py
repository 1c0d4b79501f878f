"""How close in meaning the labels of a page's terms are to its text."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..tagging.senses.meanings import Floats, page_words, unit

_LONGEST_TEXT = 20_000
_OPENING_WORDS = 60
_CHANCE = np.float32(0.2)  # the cosine that unrelated words reach
_USUAL = {"like_text": 0.15, "like_opening": 0.3, "like_others": 0.3}


def closeness(
    text: str, language: str, labels: Sequence[Floats], strengths: Sequence[float]
) -> Iterator[dict[str, float]]:
    """Signals for each label's meaning. `strengths` say how much the page has of each. A blank meaning gets none."""
    text = text[:_LONGEST_TEXT]
    page, meanings = page_words(text, ((0, len(text), language),)), np.array(labels)
    rarity = page.weights**3
    throughout = np.sqrt(page.counts) * rarity
    early = np.bincount(page.kinds, np.exp(-np.arange(len(page.kinds)) / _OPENING_WORDS), len(rarity)) * rarity
    columns = (
        np.sqrt(np.maximum(meanings @ page.vectors.T - _CHANCE, 0) @ throughout / (throughout.sum() + 1)),
        meanings @ unit(early.astype(np.float32) @ page.vectors),
        meanings @ unit(np.array(strengths, np.float32) @ meanings),
    )
    # Rounded, so that processors agree.
    rows = (np.column_stack(columns) - list(_USUAL.values())).round(2) * meanings.any(axis=1, keepdims=True)
    return (dict(zip(_USUAL, row, strict=True)) for row in rows.tolist())
