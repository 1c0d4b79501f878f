"""What judgments teach about the spots that were not judged.

An answer moves the spots of its label that resemble it. The label as a whole moves only with many and varied answers.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import exp, sqrt
from typing import NamedTuple

from .....schemas.linking import Judgment
from .....taxonomy.words import skeleton, usage
from ..context import words_of

_LEFT_WORD = re.compile(r"([^\W_]+)[ \u00a0-]?$")
_RIGHT_WORD = re.compile(r"[ \u00a0-]?([^\W_]+)")
_WINDOW_WORDS = 10
_FUNCTION_WORD_ZIPF = 5.7
# How alike two spots are that share a neighbour such as "the", and how much of their windows they share by chance.
_FUNCTION_WORD_LIKENESS, _CHANCE_OVERLAP = 0.08, 0.08
_WINDOW_WEIGHT = 2.0
# The likeness, summed over the judgments, at which their vote has half its strength.
_HALF_VOTE = 0.45
# In varied answers: a label starts to move after the first number, and moves fully at the second.
_FEW, _MANY = 4, 12
_SHIFT_VARIANCE = 2.0


def label_key(label: str) -> str:
    """Spellings share their lessons, except that "target" says nothing of "Target"."""
    return skeleton(label) if label.islower() else skeleton(label).upper()


def phrase_of(before: str, after: str) -> str:
    """The phrase that a spot is part of, such as "_ scholar", if a telling word stands right beside it."""
    return next((phrase for phrase, likeness in _neighbours(before, after).items() if likeness == 1), "")


class _Context(NamedTuple):
    """`neighbours` are the words beside a spot, and `window` is a unit vector of the words around it."""

    neighbours: dict[str, float]
    window: dict[str, float]

    @classmethod
    def of(cls, before: str, after: str) -> "_Context":
        words = words_of(before.lower())[-_WINDOW_WORDS:] + words_of(after.lower())[:_WINDOW_WORDS]
        weights = {word: weight for word in words if not word.isdigit() and (weight := usage(word).information)}
        # A window of one word must not look exactly like another.
        length = sqrt(max(sum(weight * weight for weight in weights.values()), 4))
        return cls(_neighbours(before, after), {word: weight / length for word, weight in weights.items()})


class Lesson:
    """The judgments of one label as a name of one concept."""

    def __init__(self, judgments: Sequence[Judgment]) -> None:
        self._judgments = judgments
        self._contexts = [_Context.of(judgment.before, judgment.after) for judgment in judgments]
        self._having: dict[str, list[int]] = defaultdict(list)
        for number, context in enumerate(self._contexts):
            for feature in (*context.neighbours, *context.window):
                self._having[feature].append(number)

    def vote(self, before: str, after: str) -> float:
        """Between -1 and 1: the answers about the spots that resemble this one."""
        alike = self._likenesses(_Context.of(before, after))
        # Squared, so that one answer about the same phrase outvotes many that share a word or two.
        weights = {number: likeness * likeness for number, likeness in alike.items()}
        balance = sum(weight if self._judgments[n].correct else -weight for n, weight in weights.items())
        total = sum(weights.values())
        return balance / (_HALF_VOTE * sqrt(total) + total) if total else 0.0

    def shift(self, log_odds: Callable[[Judgment], float]) -> float:
        """The change to the log-odds of all the label's spots. Answers that the linker expected change little."""
        # Answers that resemble each other share one voice.
        voices = [1 / max(sum(self._likenesses(context).values()), 1) for context in self._contexts]
        reach = min((sum(voices) - _FEW) / (_MANY - _FEW), 1)
        if reach <= 0:
            return 0.0
        outcomes = [(voice, log_odds(j), j.correct) for voice, j in zip(voices, self._judgments, strict=True)]
        low, high = -10.0, 10.0
        for _ in range(20):  # the most probable shift under a normal prior, by bisection
            shift = (low + high) / 2
            slope = sum(voice * (correct - 1 / (1 + exp(-odds - shift))) for voice, odds, correct in outcomes)
            low, high = (shift, high) if slope > shift / _SHIFT_VARIANCE else (low, shift)
        return round(reach * low, 2)

    def _likenesses(self, context: _Context) -> dict[int, float]:
        """From 0 to 1, by the number of the judgment."""
        overlaps: Counter[int] = Counter()
        for word, weight in context.window.items():
            for number in self._having.get(word, ()):
                overlaps[number] += weight * self._contexts[number].window[word]  # pyright: ignore[reportArgumentType]
        alike = {n: _WINDOW_WEIGHT * (overlap - _CHANCE_OVERLAP) for n, overlap in overlaps.items()}
        for phrase, likeness in context.neighbours.items():
            for number in self._having.get(phrase, ()):
                alike[number] = max(alike.get(number, 0), 0) + likeness
        return {number: min(likeness, 1) for number, likeness in alike.items() if likeness > 0}


def lessons_of(judgments: Iterable[Judgment]) -> dict[str, dict[str, Lesson]]:
    """By IRI and `label_key`."""
    groups: dict[str, dict[str, list[Judgment]]] = defaultdict(lambda: defaultdict(list))
    for judgment in judgments:
        groups[judgment.iri][label_key(judgment.label)].append(judgment)
    return {iri: {label: Lesson(group) for label, group in labels.items()} for iri, labels in groups.items()}


def _neighbours(before: str, after: str) -> dict[str, float]:
    """The words that touch a spot, each with how alike two spots are that share it."""
    found = {}
    for shape, match in (("_ {}", _RIGHT_WORD.match(after)), ("{} _", _LEFT_WORD.search(before[-40:]))):
        if match:
            word = "0" if match[1].isdigit() else match[1].lower()
            is_telling = word == "0" or usage(word).zipf < _FUNCTION_WORD_ZIPF
            found[shape.format(word)] = 1 if is_telling else _FUNCTION_WORD_LIKENESS
    return found
