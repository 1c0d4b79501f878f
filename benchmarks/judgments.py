"""What judgments do to the spots that were not judged.

    python benchmarks/judgments.py SET...

A SET has taxonomy.ttl.gz, and gold.jsonl or gold/. The gold answers 5, 20 and 100 questions, and F1 is scored on the
rest, with and without those answers. The table has the mean change over the draws, and in brackets the worst.
"""

import random
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from msgspec.structs import replace

from webgloss.schemas.linking import LinkOptions
from webgloss.schemas.records import Annotation
from webgloss.schemas.timestamps import now
from webgloss.streams.stages.tagging.learning.evaluation import GoldDocument, Link, Linked, read_gold, score
from webgloss.streams.stages.tagging.learning.learned import Learned
from webgloss.streams.stages.tagging.learning.lessons import label_key
from webgloss.streams.stages.tagging.learning.questions import Place, Question, questions
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy

SIZES = (5, 20, 100)
DRAWS = 5
MISTAKEN_SHARE = 0.2


class Bench:
    def __init__(self, folder: Path) -> None:
        self.taxonomy = Taxonomy.from_bytes(compile_taxonomy([str(folder / "taxonomy.ttl.gz")]).content)
        gold = read_gold(folder / "gold" if (folder / "gold").is_dir() else folder / "gold.jsonl")
        self.documents = {document.url: document for documents in gold.values() for document in documents}
        self.pages = [Annotation(url=url, fetched_at=now(), text=d.text) for url, d in self.documents.items()]
        self.tagger = Tagger(self.taxonomy, LinkOptions(), None)
        self.spots = {url: self.tagger.spot(document.text) for url, document in self.documents.items()}
        self.links = {url: self.link(self.tagger, url) for url in self.documents}
        asked = (Question.about(p, link.start, link.end, link.iri) for p in self.pages for link in self.links[p.url])
        self.linked = [question for question in asked if self.truth(question) is not None]

    def link(self, tagger: Tagger, url: str) -> list[Link]:
        return [Link(m.start, m.end, m.iri) for m in tagger.link(self.documents[url].text, self.spots[url])]

    def truth(self, question: Question) -> bool | None:
        """None where the gold does not say."""
        place = _place(question)
        document = self.documents[place.url]
        if any(m.iri == place.iri and m.start < place.end and place.start < m.end for m in document.mentions):
            return True
        return None if any(low <= place.start and place.end <= high for low, high in document.ignore) else False

    def draw(self, way: str, chance: random.Random) -> list[Question]:
        if way.startswith("as `judge`"):
            half = chance.sample(self.pages, len(self.pages) // 2)
            return [q for q in questions(self.tagger, half, [], 3 * max(SIZES)) if self.truth(q) is not None]
        pool = [q for q in self.linked if way == "random links" or not self.truth(q)]
        return chance.sample(pool, len(pool))

    def change(self, asked: Sequence[Question], mistaken: float, chance: random.Random) -> float:
        wrong = set(chance.sample(range(len(asked)), round(mistaken * len(asked))))
        judgments = [q.answer(self.truth(q) != (n in wrong)) for n, q in enumerate(asked)]
        tagger = Tagger(self.taxonomy, LinkOptions(), Learned(judgments=judgments).to_bytes())
        labels, places = {label_key(q.label) for q in asked}, [_place(q) for q in asked]
        before, after = [], []
        for url, document in self.documents.items():
            judged = [place for place in places if place.url == url]
            spans = (*self.spots[url], *self.links[url])
            is_touched = any(label_key(document.text[span.start : span.end]) in labels for span in spans)
            before.append(_rest(document, self.links[url], judged))
            after.append(_rest(document, self.link(tagger, url), judged) if is_touched else before[-1])
        return score(after).f1 - score(before).f1


def _place(question: Question) -> Place:
    assert question.place
    return question.place


def _rest(document: GoldDocument, links: Sequence[Link], judged: Sequence[Place]) -> Linked:
    def unjudged(spans: Sequence[Link]) -> tuple[Link, ...]:
        return tuple(span for span in spans if not any(p.start < span.end and span.start < p.end for p in judged))

    return replace(document, mentions=unjudged(document.mentions)), unjudged(links)


def main(folders: list[Path]) -> None:
    print("| Set | Judged |", " | ".join(map(str, SIZES)), "|\n|---|---|---|---|---|")
    for folder in folders:
        bench = Bench(folder)
        name = (
            f"`{folder.name}`, F1 {score((bench.documents[url], links) for url, links in bench.links.items()).f1:.3f}"
        )
        for way, mistaken in (
            ("as `judge` asks", 0),
            ("as `judge` asks, one in five mistaken", MISTAKEN_SHARE),
            ("random links", 0),
            ("only wrong links", 0),
        ):
            changes: dict[int, list[float]] = {size: [] for size in SIZES}
            for chance in map(random.Random, range(DRAWS)):
                asked = bench.draw(way, chance)
                for size in SIZES:
                    changes[size].append(bench.change(asked[:size], mistaken, chance))
            cells = (f"{mean(values):+.3f} ({min(values):+.3f})" for values in changes.values())
            print(f"| {name} | {way} |", " | ".join(cells), "|", flush=True)
            name = ""


if __name__ == "__main__":
    main([Path(folder) for folder in sys.argv[1:]])
