"""All that `learn` takes from a sample of pages, and what the result would do to their links."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from ...schemas.linking import Judgment, LinkOptions
from ...schemas.records import Annotation
from ...taxonomy.taxonomy import Taxonomy
from .subjects.ranking import SubjectRanker
from .subjects.rarity import FrequencyCounter
from .tagging.learning import learning
from .tagging.learning.lessons import label_key
from .tagging.tagger import Tagger


@dataclass
class Move:
    """How many links from one label to the concept `iri` the sample has, and would gain and lose."""

    iri: str
    spellings: Counter[str] = field(default_factory=Counter)
    links: int = 0
    gained: int = 0
    lost: int = 0

    @property
    def label(self) -> str:
        return self.spellings.most_common(1)[0][0]


def learn(
    taxonomy: Taxonomy, options: LinkOptions, sample: Callable[[], Iterable[Annotation]], judgments: Sequence[Judgment]
) -> tuple[bytes, list[Move]]:
    """What is learned, and the labels that it moves, the most moved first. The sample is read twice."""
    tagger = Tagger(taxonomy, options, learning.learn(taxonomy, ((p.text, p.lang) for p in sample()), judgments))
    ranker, counter = SubjectRanker(tagger), FrequencyCounter()
    moves: dict[str, dict[str, Move]] = defaultdict(dict)
    for page in sample():
        spots = tagger.spot(page.text, lang=page.lang)
        mentions = tagger.link(page.text, spots, title=page.title, lang=page.lang, url=page.url)
        ranker.count(replace(page, mentions=mentions), counter)
        were, are = ({(m.start, m.end, m.iri) for m in each} for each in (page.mentions, mentions))
        for link in sorted(were | are):
            start, end, iri = link
            move = moves[iri].setdefault(label_key(page.text[start:end]), Move(iri))
            move.spellings[page.text[start:end]] += 1
            move.links += link in were
            move.gained += link not in were
            move.lost += link not in are
    moved = [move for labels in moves.values() for move in labels.values() if move.gained or move.lost]
    moved.sort(key=lambda move: (-move.gained - move.lost, move.iri, move.label))
    return replace(tagger.learned, frequencies=counter.frequencies()).to_bytes(), moved
