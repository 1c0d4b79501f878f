"""Where a query's terms stand in one page: for NEAR, and for the snippet."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from operator import itemgetter

from msgspec import Struct

from ...schemas.records import Annotation
from ...streams.models.annotators import spans_of
from .index import span_term
from .syntax import AnyOf, Clause, Entities, Near, Placed, Spans, Words
from .words import FoldedText, Range, words_after, words_before

_SNIPPET_CHARACTERS = 240
_LEAD_CHARACTERS = 60
_PLACES_WEIGHED = 40


class Snippet(Struct, frozen=True):
    """The passage that shows why a page matches. `highlights` are ranges of `text`, in order and apart."""

    text: str
    highlights: list[Range]


class PageMatcher:
    """A page, in which a query's terms can be found and shown."""

    def __init__(self, page: Annotation, entities: Mapping[Entities, frozenset[str]]) -> None:
        self._page = page
        self._entities = entities

    @cached_property
    def _text(self) -> FoldedText:
        return FoldedText(self._page.text)

    def has(self, near: Near) -> bool:
        """As `any(pairs)`. This is asked of every candidate, so it reads only around mentions and spans if it can."""
        text = self._page.text
        match near.one, near.other:
            case (Words(words), Entities() | Spans() as anchor) | (Entities() | Spans() as anchor, Words(words)):
                wanted, reach = f" {' '.join(words)} ", near.words + len(words) - 1
                return any(
                    wanted
                    in f" {' '.join(words_before(text, start, reach))} | {' '.join(words_after(text, end, reach))} "
                    for start, end in self._marked(anchor)
                )
            case Entities() | Spans() as one, Entities() | Spans() as other:
                gaps = ((first[1], second[0]) for first, second in _neighbours(self._marked(one), self._marked(other)))
                return any(len(words_after(text, start, near.words, end)) < near.words for start, end in gaps)
            case _:
                return any(self.pairs(near))

    def pairs(self, near: Near) -> Iterator[tuple[Range, Range]]:
        """The two terms, with fewer than `near.words` words between them, as ranges of the folded text."""
        for first, second in _neighbours(self._places(near.one), self._places(near.other)):
            if len(self._text.folded[first[1] : second[0]].split(maxsplit=near.words)) < near.words:
                yield first, second

    def snippet(self, clauses: Sequence[Clause]) -> Snippet:
        """The passage that shows most of the clauses."""
        shown = [self._shown(clause) for clause in clauses]
        weighed = [(place, number) for number, places in enumerate(shown) for place in places[:_PLACES_WEIGHED]]
        weighed.sort()

        def worth(first: int) -> tuple[int, int]:
            end = bisect_left(weighed, ((weighed[first][0][0] + _SNIPPET_CHARACTERS - _LEAD_CHARACTERS, 0), 0))
            return len({number for _, number in weighed[first:end]}), min(end - first, 3)

        text = self._page.text
        focus = self._text.to_original(weighed[max(range(len(weighed)), key=worth)][0]) if weighed else (0, 0)
        start, end = _passage(text, focus)
        low, high = (self._text.to_folded(start), self._text.to_folded(end)) if weighed else (0, 0)
        inside = {place for places in shown for place in places if low <= place[0] < high}
        opening, highlights = "… " if start else "", []
        for first, last in sorted(map(self._text.to_original, inside)):
            first, last = first - start + len(opening), min(last, end) - start + len(opening)
            if highlights and first <= highlights[-1][1]:
                first, last = highlights[-1][0], max(last, highlights.pop()[1])
            highlights.append((first, last))
        return Snippet(opening + text[start:end].replace("\n", " ") + (" …" if end < len(text) else ""), highlights)

    def _shown(self, clause: Clause) -> list[Range]:
        if isinstance(clause, Near):
            return [place for pair in islice(self.pairs(clause), _PLACES_WEIGHED) for place in pair]
        terms = clause.terms if isinstance(clause, AnyOf) else [clause]
        return [place for term in terms if isinstance(term, Placed) for place in self._places(term)]

    def _places(self, term: Placed) -> list[Range]:
        """In order, as ranges of the folded text."""
        if isinstance(term, Words):
            return list(self._text.find(term.words))
        return [(self._text.to_folded(start), self._text.to_folded(end)) for start, end in self._marked(term)]

    def _marked(self, term: Entities | Spans) -> list[Range]:
        """In order, as ranges of the page's text."""
        if isinstance(term, Entities):
            wanted = self._entities[term]
            if term.is_subject:
                wanted = wanted.intersection(subject.iri for subject in self._page.subjects)
            return [(mention.start, mention.end) for mention in self._page.mentions if mention.iri in wanted]
        name = term.annotator
        return sorted(
            (span["start"], span["end"])
            for span in spans_of(self._page.annotators.get(name))
            if term.text is None or span_term(name, term.text) == span_term(name, span["text"])
        )


def _neighbours(ones: list[Range], others: list[Range]) -> Iterator[tuple[Range, Range]]:
    """Each place of one list with the last of the other list that ends before it: no other pair can be nearer."""
    for earlier, later in ((ones, others), (others, ones)):
        last_before = {bisect_left(later, (place[1], 0)): place for place in sorted(earlier, key=itemgetter(1))}
        yield from ((place, later[number]) for number, place in last_before.items() if number < len(later))


def _passage(text: str, focus: Range) -> Range:
    """From the start of the block if that is close, and cut between words where the script has spaces."""
    start = max(0, focus[0] - _LEAD_CHARACTERS)
    if (line := text.rfind("\n", start, focus[0])) >= 0:
        start = line + 1
    elif start and (space := text.find(" ", start, focus[0])) >= 0:
        start = space + 1
    end = start + _SNIPPET_CHARACTERS
    if end >= len(text):
        return start, len(text)
    space = text.rfind(" ", max(focus[1], end - _LEAD_CHARACTERS), end)
    return start, space if space >= 0 else end
