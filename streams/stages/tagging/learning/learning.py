"""The learning pass: word vectors from a sample of text, and measurements from judgments."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import hypot

from msgspec.structs import astuple, replace

from .....schemas.linking import Judgment, LinkOptions
from .....taxonomy.taxonomy import Taxonomy
from ..context import context_key, judged_words, window_words
from ..tagger import Tagger
from .learned import ROOT, Learned, Measurement, Vector
from .tbd import VARIANTS, Tbd

LEXICON_WORDS = 200_000
STOP_WORDS = 100
MAX_NODES = 192
KEPT_ENTRIES = 100
KEPT_FRACTION = 0.1
LEAST_JUDGMENTS = 10  # for a node to be measured
_RARE_WORD_DAMPING = 5

Texts = Iterable[tuple[str, str | None]]
"""Each with the language that its page declares."""


def learn(taxonomy: Taxonomy, texts: Texts, judgments: Sequence[Judgment]) -> bytes:
    """The order of the texts does not matter. Of two judgments of one spot, the later counts."""
    kept = latest_answers(judgments)
    usable = [judgment for judgment in kept if judgment.iri in taxonomy.concepts]
    tagger = Tagger(taxonomy, LinkOptions(), None)
    windows, counts = _count_words(tagger, texts)
    learned = Learned(windows=windows[ROOT], vectors=_vectors(windows, counts), judgments=kept)
    measurements = {variant: _measure(taxonomy, Tbd(taxonomy, learned, variant), usable) for variant in VARIANTS}
    return replace(learned, measurements=measurements).to_bytes()


def latest_answers(judgments: Iterable[Judgment]) -> list[Judgment]:
    """The last one about each spot, in an order that does not depend on theirs."""
    return sorted({(j.iri, context_key(j.before, j.label, j.after)): j for j in judgments}.values(), key=astuple)


def _count_words(tagger: Tagger, texts: Texts) -> tuple[Counter[str], dict[str, Counter[str]]]:
    windows: Counter[str] = Counter()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text, lang in texts:
        for spot in tagger.spot(text, lang=lang):
            words = window_words(text, spot)
            for node in {ROOT}.union(*map(tagger.taxonomy.ancestors, spot.candidates)):
                windows[node] += 1
                counts[node].update(words)
    return windows, counts


def _vectors(windows: Counter[str], counts: dict[str, Counter[str]]) -> dict[str, dict[str, Vector]]:
    corpus = counts[ROOT]
    ranked = sorted(corpus, key=lambda word: (-corpus[word], word))
    # In a small sample, the hundred most frequent words are not all stop words.
    lexicon = set(ranked[min(STOP_WORDS, len(ranked) // 50) :][:LEXICON_WORDS])
    vectors: dict[str, dict[str, Vector]] = {"prob": {}, "tfidf": {}}
    for node in sorted(windows, key=lambda node: (-windows[node], node))[: MAX_NODES + 1]:
        if prob := {word: float(count) for word, count in counts[node].items() if word in lexicon}:
            tfidf = {word: count / (corpus[word] + _RARE_WORD_DAMPING) for word, count in prob.items()}
            vectors["prob"][node], vectors["tfidf"][node] = _pruned(prob, node), _pruned(tfidf, node)
    return vectors


def _pruned(vector: Vector, node: str) -> Vector:
    """The largest entries, scaled to length 1. The root keeps all of its own, which are the lexicon."""
    size = len(vector) if node == ROOT else max(KEPT_ENTRIES, int(KEPT_FRACTION * len(vector)))
    largest = sorted(vector.items(), key=lambda entry: (-entry[1], entry[0]))[:size]
    length = hypot(*(value for _, value in largest))
    return {word: float(f"{value / length:.4g}") for word, value in largest}


def _measure(taxonomy: Taxonomy, tbd: Tbd, judgments: Sequence[Judgment]) -> dict[str, Measurement]:
    outcomes: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for judgment in judgments:
        sim_right = tbd.sim(judged_words(judgment), judgment.iri) == judgment.correct
        for node in (*taxonomy.ancestors(judgment.iri), ROOT):
            outcomes[node].append((judgment.correct, sim_right))
    return {
        node: Measurement(*(sum(column) / len(pairs) for column in zip(*pairs, strict=True)))
        for node, pairs in outcomes.items()
        if len(pairs) >= LEAST_JUDGMENTS
    }
