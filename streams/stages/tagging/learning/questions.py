"""Choosing the spots to ask the user about."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from .....schemas.linking import Judgment
from .....schemas.records import Annotation
from ..context import Verdicts, context_key, quoted
from ..tagger import Tagger
from .lessons import label_key, phrase_of


class Place(Struct, frozen=True):
    """A span in the text of one record, and the entity that it may name."""

    url: str
    fetched_at: datetime
    model: str
    start: int
    end: int
    iri: str

    @classmethod
    def on(cls, page: Annotation, start: int, end: int, iri: str) -> "Place":
        return cls(page.url, page.fetched_at, page.model or "", start, end, iri)


class Question(Struct, frozen=True):
    """Does `label`, between `before` and `after`, name `iri`? `place` and `title` say where it stands."""

    iri: str
    before: str
    label: str
    after: str
    place: Place | None = None
    title: str | None = None

    @classmethod
    def about(cls, page: Annotation, start: int, end: int, iri: str) -> "Question":
        return cls(iri, *quoted(page.text, start, end), Place.on(page, start, end, iri), page.title)

    def answer(self, correct: bool) -> Judgment:
        return Judgment(self.iri, self.before, self.label, self.after, correct)


class _Doubt(NamedTuple):
    doubt: float
    question: Question


def questions(
    tagger: Tagger,
    pages: Iterable[Annotation],
    judged: Sequence[Judgment],
    limit: int,
    concepts: Set[str] = frozenset(),
) -> list[Question]:
    """Most informative first: one spot for each doubtful phrase of a frequent label, and fewer of a label that has
    answers already. With `concepts`, only whether spots name those.
    """
    of_label = Counter((j.iri, label_key(j.label)) for j in judged)
    of_phrase = Counter((j.iri, label_key(j.label), phrase_of(j.before, j.after)) for j in judged)
    alike: dict[tuple[str, str], dict[str, list[_Doubt]]] = defaultdict(lambda: defaultdict(list))
    for each in _unanswered(tagger, pages, judged, concepts):
        question = each.question
        # An answer moves the spots in the same phrase. Failing that, a page mostly uses a label in one sense.
        kin = phrase_of(question.before, question.after) or (question.place.url if question.place else "")
        alike[question.iri, label_key(question.label)][kin].append(each)
    ranked: list[tuple[float, Question]] = []
    for label, kinds in alike.items():
        worths = []
        for kin, doubts in kinds.items():
            doubts.sort(key=lambda each: -each.doubt)
            is_phrase = phrase_of(doubts[0].question.before, doubts[0].question.after)
            total = sum(each.doubt for each in doubts) if is_phrase else doubts[0].doubt
            worths += [
                (total / (1 + of_phrase[*label, kin] + n) ** 3, each.question) for n, each in enumerate(doubts[:limit])
            ]
        worths.sort(key=lambda pair: -pair[0])
        total = sum(worth for worth, _ in worths)
        ranked += [(worth * total**0.25 / (1 + of_label[label] + n), q) for n, (worth, q) in enumerate(worths)]
    return [question for _, question in heapq.nlargest(limit, ranked, key=lambda pair: pair[0])]


def _unanswered(
    tagger: Tagger, pages: Iterable[Annotation], judged: Sequence[Judgment], concepts: Set[str]
) -> Iterator[_Doubt]:
    """Of spots with the same context, the first."""
    verdicts, seen = Verdicts(judged), set()
    for page in pages:
        spots = tagger.spot(page.text, lang=page.lang)
        if concepts and all(concepts.isdisjoint(spot.candidates) for spot in spots):
            continue
        for reading in tagger.read(page.text, spots, title=page.title, lang=page.lang, url=page.url):
            wanted = (option for option in reading.options if option.iri in concepts)
            option = max(wanted, key=lambda each: each.score, default=None) if concepts else reading.best
            if option is None or verdicts.at(option.iri, page.text, reading.spot.start, reading.spot.end):
                continue
            question = Question.about(page, reading.spot.start, reading.spot.end, option.iri)
            if (key := (option.iri, context_key(question.before, question.label, question.after))) not in seen:
                seen.add(key)
                # Squared, so that a thousand hopeless spots do not outweigh a few doubtful ones.
                yield _Doubt((option.score * (1 - option.score)) ** 2 + 1e-6, question)
