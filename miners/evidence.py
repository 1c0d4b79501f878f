"""One pass over the corpus for the signs of names that a taxonomy lacks."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from ..document.quoting import in_context
from ..sinks.view.archive import Archive
from ..taxonomy.words import skeleton, table_language
from .corpus import Line, Source, sources
from .links import address_of, links_of, loosely
from .names import definitions_in, is_distinctive, is_name_alone, names_in

_TITLE_PARTS = re.compile(r" [|·•–—-] |: ")
# Not in an address or in code.
_LONE_WORD = re.compile(r"(?<= )[^\W\d_]+(?=[,.]? )")
_CLEAR_MAJORITY = 0.6
# One link that reads "GitHub" does not make its target a page about GitHub. A title does.
_SUBJECT_VOTES = 2


@dataclass(slots=True)
class Tally:
    """Where something was seen, and the first place as an example."""

    mentions: int = 0
    urls: list[str] = field(default_factory=list)
    example: str = ""

    @property
    def pages(self) -> int:
        return len(self.urls)

    def add(self, url: str, text: str, start: int, end: int) -> None:
        self.mentions += 1
        if not self.urls:
            self.example = in_context(text, start, end)
        if self.urls[-1:] != [url]:
            self.urls.append(url)


class Evidence:
    """The names, acronym definitions and anchor texts that the corpus has, each with where it was seen."""

    def __init__(self, archive: Archive, also: Callable[[Source], None]) -> None:
        """`also` is given each page too, which spares it a pass of its own."""
        self.names: defaultdict[str, Tally] = defaultdict(Tally)
        """Runs of capitalised words that are no mention."""
        self.mid_sentence: Counter[str] = Counter()
        """How often each name stood where only a name has a capital."""
        self.lower_case: Counter[str] = Counter()
        self.definitions: defaultdict[str, defaultdict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
        """By acronym and long form."""
        self.anchors: defaultdict[str, defaultdict[str, Tally]] = defaultdict(lambda: defaultdict(Tally))
        """By anchor text and target, for the links whose text looks like a name."""
        self._subjects: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """By target, the IRIs that its own title and the anchors of links to it name."""
        self.meanings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """By the skeleton of a mention's text, the IRIs that it was linked to."""
        for source in sources(archive):
            self._read(archive, source)
            also(source)

    def subject_of(self, target: str) -> str | None:
        """The concept that the page at this address is about."""
        votes = self._subjects.get(target, Counter())
        return clear_winner(votes) if votes.total() >= _SUBJECT_VOTES else None

    def _read(self, archive: Archive, source: Source) -> None:
        page, language = source.page, table_language(source.page.lang)
        places: dict[str, tuple[int, int]] = {}
        for line in source.lines:
            text = page.text[line.start : line.end]
            self.lower_case.update(filter(str.islower, _LONE_WORD.findall(text)))
            for acronym, start, end in definitions_in(text):
                self.definitions[acronym][text[start:end]].add(
                    page.url, page.text, line.start + start, line.start + end
                )
            for start, end, opens_sentence in names_in(text, language):
                name, span = text[start:end].replace("\u00a0", " "), (line.start + start, line.start + end)
                if is_distinctive(name, language) and not _is_linked(line, *span):
                    self.names[name].add(page.url, page.text, *span)
                    places.setdefault(name, span)
                    self.mid_sentence[name] += not opens_sentence

        linked = {page.text[mention.start : mention.end]: mention.iri for mention in page.mentions}
        for name, iri in linked.items():
            self.meanings[skeleton(name)][iri] += 1
        if iri := linked.get(_TITLE_PARTS.split(page.title or "")[0]):
            self._subjects[loosely(address_of(page.url))][iri] += _SUBJECT_VOTES
        for address, anchor in dict.fromkeys(links_of(archive, page)):
            if anchor in linked:
                self._subjects[loosely(address)][linked[anchor]] += 1
            elif anchor in places:
                self.anchors[anchor][loosely(address)].add(page.url, page.text, *places[anchor])
            elif self.mid_sentence[anchor] or is_name_alone(anchor, language):
                self.anchors[anchor][loosely(address)].add(page.url, anchor, 0, len(anchor))


def clear_winner(votes: Counter[str]) -> str | None:
    needed = _CLEAR_MAJORITY * votes.total()
    return next((choice for choice, count in votes.items() if count >= needed), None)


def _is_linked(line: Line, start: int, end: int) -> bool:
    """Whether a mention covers the name. One that is only a part of it, as in "Google Analytics", does not."""
    following = bisect_right(line.mentions, start, key=lambda mention: mention.end)
    if following == len(line.mentions) or (mention := line.mentions[following]).start >= end:
        return False
    return mention.start < start or mention.end > end or (mention.start, mention.end) == (start, end)
