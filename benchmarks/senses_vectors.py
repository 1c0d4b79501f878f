"""Builds the static word vectors in streams/stages/tagging/senses/data.

    pip install '.[vectors]'
    python -m spacy download PIPELINE    # each of PIPELINES below
    python benchmarks/senses_vectors.py [LANGUAGE...]

A sentence model embeds each word alone. Where spaCy has vectors, which know better what occurs together, they count as
much. The two directions that all of a language's words share are removed, and it is turned to lie like English.
"""

import sys
from collections import defaultdict
from functools import cache
from importlib import import_module

import msgspec
import numpy as np
import simplemma

from webgloss.streams.stages.tagging.senses.meanings import DIMENSIONS, FREQUENT, LENGTH, MEANINGS_FORMAT, meanings_path
from webgloss.taxonomy.packing import pack

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# English has a vector for each word, and the others one for each lemma.
SIZES = {"en": 64_000, "de": 24_000} | dict.fromkeys(("fr", "es", "it", "pt", "nl", "sv"), 16_000)
SIZES |= dict.fromkeys("bg ca cs da el fi hr hu id lt lv mk nb pl ro ru sk sl tr uk".split(), 5000)  # noqa: SIM905
PIPELINES = {"en": "en_core_web_lg", "de": "de_core_news_lg"} | {
    language: f"{language}_core_news_md"
    for language in "da el es fi fr hr it lt mk nb nl pl pt ro sl sv".split()  # noqa: SIM905
}
FORMS = 100_000
COMMON_DIRECTIONS = 2
RIDGE = 5
ANCHORS = slice(200, 12_200)
NEIGHBOURS, CROWD = 40, 5000
BATCH = 256


def embed(name: str, words: list[str]) -> np.ndarray:
    # Only this script needs these, so they are no dependencies of the project.
    torch, transformers = import_module("torch"), import_module("transformers")
    tokens = transformers.AutoTokenizer.from_pretrained(name)(words)["input_ids"]
    model, vectors = transformers.AutoModel.from_pretrained(name).eval(), {}
    for length in set(map(len, tokens)):
        rows = [row for row, ids in enumerate(tokens) if len(ids) == length]
        for batch in (rows[first : first + BATCH] for first in range(0, len(rows), BATCH)):
            with torch.inference_mode():
                output = model(torch.tensor([tokens[row] for row in batch])).last_hidden_state
            vectors |= zip(batch, output.mean(1).numpy(), strict=True)
    return np.array([vectors[row] for row in range(len(words))])


def cooccurrence(language: str, words: list[str]) -> np.ndarray:
    vocabulary = import_module("spacy").load(PIPELINES[language]).vocab
    return np.array([vocabulary.get_vector(word if vocabulary.has_vector(word) else word.title()) for word in words])


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)


def centred(vectors: np.ndarray) -> np.ndarray:
    """A blank row stays blank."""
    vectors = unit(vectors)
    return (vectors - vectors[:FREQUENT].mean(axis=0)) * vectors.any(axis=1, keepdims=True)


def axes(vectors: np.ndarray, skipped: int, count: int) -> np.ndarray:
    """The principal components."""
    return np.linalg.eigh(vectors[:FREQUENT].T @ vectors[:FREQUENT])[1][:, ::-1][:, skipped : skipped + count]


def blended(*sources: np.ndarray) -> np.ndarray:
    both = np.hstack([unit(each @ axes(each, COMMON_DIRECTIONS, 2 * DIMENSIONS)) for each in map(centred, sources)])
    return unit(both @ axes(both, 0, DIMENSIONS))


def rotation(vectors: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The one that brings each vector closest to its target: orthogonal Procrustes."""
    left, _, right = np.linalg.svd(vectors.T @ targets)
    return left @ right


def frequencies(language: str, count: int) -> dict[str, float]:
    wordfreq, code = import_module("wordfreq"), "sh" if language == "hr" else language
    words = (word for word in wordfreq.top_n_list(code, count) if word.isalpha() and len(word) > 1)
    return {word: wordfreq.word_frequency(word, code) for word in words}


@cache
def english() -> tuple[dict[str, float], np.ndarray]:
    words = frequencies("en", SIZES["en"])
    return words, blended(embed(ENGLISH_MODEL, list(words)), cooccurrence("en", list(words)))


@cache
def anchors() -> np.ndarray:
    """English words as the multilingual model has them."""
    return centred(embed(MULTILINGUAL_MODEL, list(english()[0])[ANCHORS]))


def table(language: str) -> tuple[list[list[str]], list[float], np.ndarray]:
    """Each row's forms, their frequency together, and its vector."""
    if language == "en":
        words, vectors = english()
        return [[word] for word in words], list(words.values()), vectors
    words, forms = frequencies(language, FORMS), defaultdict[str, list[str]](list)
    for word in words:
        forms[simplemma.lemmatize(word, "hbs" if language == "hr" else language)].append(word)
    totals = {lemma: sum(map(words.__getitem__, each)) for lemma, each in forms.items()}
    lemmas = sorted(totals, key=lambda lemma: -totals[lemma])[: SIZES[language]]
    embedded = embed(MULTILINGUAL_MODEL, lemmas)
    kept = axes(centred(embedded), COMMON_DIRECTIONS, DIMENSIONS)
    vectors = unit(centred(embedded) @ kept) @ rotation(unit(anchors() @ kept), english()[1][ANCHORS])
    if language in PIPELINES:
        # The model misreads many a word that stands alone, and then agrees little with what spaCy's vector predicts.
        other = centred(cooccurrence(language, lemmas))
        predicted = unit(other @ np.linalg.solve(other.T @ other + RIDGE * np.eye(other.shape[1]), other.T @ vectors))
        agreement = np.where(other.any(axis=1), (predicted * vectors).sum(axis=1), 1)
        vectors = unit(predicted + vectors * np.clip(2 * agreement, 0.1, 1)[:, None])
    return [forms[lemma] for lemma in lemmas], [totals[lemma] for lemma in lemmas], vectors


def crowding(vectors: np.ndarray) -> np.ndarray:
    """How close a word's nearest neighbours are, in standard deviations. One of many senses lies between them all."""
    crowd = vectors[:FREQUENT]
    batches = (vectors[first : first + BATCH] @ crowd.T for first in range(0, len(vectors), BATCH))
    near = np.concatenate([np.partition(each, -NEIGHBOURS)[:, -NEIGHBOURS:].mean(axis=1) for each in batches])
    return (near - near[:CROWD].mean()) / near[:CROWD].std()


def main(languages: list[str]) -> None:
    for language in languages:
        forms, shares, vectors = table(language)
        columns = (vectors * LENGTH, 10 * (np.log10(shares) + 9), 10 * crowding(vectors.astype(np.float32)))
        numbers = (np.round(column).astype(np.int8).tobytes() for column in columns)
        payload = msgspec.msgpack.encode(("\n".join(" ".join(sorted(each)) for each in forms), *numbers))
        size = meanings_path(language).write_bytes(pack(payload, "word meanings", MEANINGS_FORMAT, 19, in_frames=False))
        print(f"{language}: {len(forms):,} vectors for {sum(map(len, forms)):,} words in {size:,} bytes", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(SIZES))
