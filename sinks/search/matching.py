"""Where a query's terms stand in one page: whether it matches, and the passage that shows why."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from operator import itemgetter

from msgspec import Struct

from ...schemas.records import Annotation
from ...streams.models.annotators import spans_of
from ..view.archive import day_of
from .clauses import AllOf, AnyOf, Clause, Dated, Days, Entities, Near, Not, Site, Spans, Title, Words, parts
from .index import result_terms, span_term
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

    def __init__(self, page: Annotation, entities: Mapping[Entities, Container[str]]) -> None:
        self._page = page
        self._entities = entities

    @cached_property
    def _text(self) -> FoldedText:
        return FoldedText(self._page.text)

    @cached_property
    def _title(self) -> FoldedText:
        return FoldedText(self._page.title or "")

    def matches(self, clause: Clause) -> bool:
        """Whether the page matches the clause, as the index would say if it held this record."""
        page = self._page
        match clause:
            case Words(words, signed):
                return any(self._title.find(words, signed)) or any(self._text.find(words, signed))
            case Title(words, signed):
                return any(self._title.find(words, signed))
            case Entities(is_subject=True):
                return any(subject.iri in self._entities[clause] for subject in page.subjects)
            case Entities():
                return bool(self._marked(clause))
            case Spans(name, text):
                return span_term(name, text) in result_terms(name, page.annotators.get(name))
            case Site():
                return clause.has(page.url)
            case Days(first, last):
                return str(first) <= day_of(page) <= str(last)
            case Dated():
                return bool(page.published)
            case Near():
                return self.has(clause)
            case AnyOf(clauses):
                return any(map(self.matches, clauses))
            case AllOf(clauses):
                return all(map(self.matches, clauses))
            case Not(other):
                return not self.matches(other)

    def has(self, near: Near) -> bool:
        """Whether the page has the two terms near each other. Where it can, it reads only around mentions and spans."""
        text = self._page.text
        match near.one, near.other:
            case (Words(words, ()), Entities() | Spans() as mark) | (Entities() | Spans() as mark, Words(words, ())):
                wanted, reach = f" {' '.join(words)} ", near.words + len(words) - 1
                return any(
                    wanted
                    in f" {' '.join(words_before(text, start, reach))} | {' '.join(words_after(text, end, reach))} "
                    for start, end in self._marked(mark)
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

    def highlights(self, clause: Clause) -> list[Range]:
        """Every place in the text that the query asks for, in order and apart."""
        return _merged([self._text.to_original(place) for place in self._shown(clause, None)])

    def title_highlights(self, clause: Clause) -> list[Range]:
        terms = (term for term in parts(clause, negated=False) if isinstance(term, Words | Title))
        places = (place for term in terms for place in self._title.find(term.words, term.signed))
        return _merged(list(map(self._title.to_original, places)))

    def focus(self, clauses: Sequence[Clause]) -> Range | None:
        """The match that opens the passage which shows most of the clauses."""
        return self._focus([self._shown(clause, _PLACES_WEIGHED) for clause in clauses])

    def snippet(self, clauses: Sequence[Clause]) -> Snippet:
        """The passage that shows most of the clauses."""
        shown, text = [self._shown(clause, _PLACES_WEIGHED) for clause in clauses], self._page.text
        focus = self._focus(shown)
        start, end = _passage(text, focus or (0, 0))
        low, high = (self._text.to_folded(start), self._text.to_folded(end)) if focus else (0, 0)
        inside = {self._text.to_original(place) for places in shown for place in places if low <= place[0] < high}
        opening = "… " if start else ""
        shift = len(opening) - start
        highlights = _merged([(first + shift, min(last, end) + shift) for first, last in inside])
        return Snippet(opening + text[start:end].replace("\n", " ") + (" …" if end < len(text) else ""), highlights)

    def _focus(self, shown: list[list[Range]]) -> Range | None:
        weighed = [(place, number) for number, places in enumerate(shown) for place in places[:_PLACES_WEIGHED]]
        weighed.sort()

        def worth(first: int) -> tuple[int, int]:
            end = bisect_left(weighed, ((weighed[first][0][0] + _SNIPPET_CHARACTERS - _LEAD_CHARACTERS, 0), 0))
            return len({number for _, number in weighed[first:end]}), min(end - first, 3)

        return self._text.to_original(weighed[max(range(len(weighed)), key=worth)][0]) if weighed else None

    def _shown(self, clause: Clause, most_pairs: int | None) -> list[Range]:
        match clause:
            case Near():
                return [place for pair in islice(self.pairs(clause), most_pairs) for place in pair]
            case AnyOf(clauses) | AllOf(clauses):
                holding = (each for each in clauses if not isinstance(each, AllOf) or self.matches(each))
                return [place for each in holding for place in self._shown(each, most_pairs)]
            case _:
                return self._places(clause)

    def _places(self, clause: Clause) -> list[Range]:
        """Where the clause stands, in order, as ranges of the folded text."""
        match clause:
            case Words(words, signed):
                return list(self._text.find(words, signed))
            case Entities() | Spans():
                return [(self._text.to_folded(start), self._text.to_folded(end)) for start, end in self._marked(clause)]
            case AnyOf(clauses):
                return sorted(place for each in clauses for place in self._places(each))
            case _:
                return []

    def _marked(self, term: Entities | Spans) -> list[Range]:
        """The term's mentions or spans, in order, as ranges of the page's text."""
        if isinstance(term, Entities):
            wanted = self._entities[term]
            if term.is_subject:
                wanted = {subject.iri for subject in self._page.subjects if subject.iri in wanted}
            return [(mention.start, mention.end) for mention in self._page.mentions if mention.iri in wanted]
        name = term.annotator
        return sorted(
            (span["start"], span["end"])
            for span in spans_of(self._page.annotators.get(name))
            if span_term(name, term.text) in result_terms(name, span)
        )


def _merged(places: list[Range]) -> list[Range]:
    merged: list[Range] = []
    for first, last in sorted(places):
        if merged and first <= merged[-1][1]:
            first, last = merged[-1][0], max(last, merged.pop()[1])
        merged.append((first, last))
    return merged


def _neighbours(ones: list[Range], others: list[Range]) -> Iterator[tuple[Range, Range]]:
    """Each place of one list with the last of the other list that ends before it: no other pair can be nearer."""
    for earlier, later in ((ones, others), (others, ones)):
        last_before = {bisect_left(later, (place[1], 0)): place for place in sorted(earlier, key=itemgetter(1))}
        yield from ((place, later[number]) for number, place in last_before.items() if number < len(later))


def _passage(text: str, focus: Range) -> Range:
    """The range of the snippet around `focus`: from its block's start if that is close, and cut between words."""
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
