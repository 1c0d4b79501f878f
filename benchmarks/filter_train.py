"""Train the fast filter, or cross-validate it by site: python benchmarks/filter_train.py FOLDER [--cross-validate]"""

import argparse
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import numpy as np
from filter_corpus import Corpus, surviving
from filter_fitting import Example, fit
from filter_labels import quoted_words, words

from webgloss.document.outline import outline_of
from webgloss.document.parsing import parse
from webgloss.schemas.records import Page
from webgloss.streams.stages.filtering import by_network
from webgloss.streams.stages.filtering.extract import FILTERS, extract
from webgloss.streams.stages.filtering.metadata import title_of
from webgloss.streams.stages.filtering.network import inputs_of
from webgloss.streams.stages.filtering.regions import regions_of

FOLDS = 5
ABRIDGED_SHARE = 0.3
_SECOND_LEVELS = frozenset({"ac", "co", "com", "edu", "gov", "net", "org"})


def site_of(url: str) -> str:
    labels = (urlsplit(url).hostname or "").split(".")
    return ".".join(labels[-3:] if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else labels[-2:])


def fold_of(site: str) -> int:
    return zlib.crc32(site.encode()) % FOLDS


def examples_of(page: Page, main_text: str, random: np.random.Generator) -> Iterator[Example]:
    """The page itself, and at times an abridged copy: the data set has few short, plain pages."""
    tree = parse(page).tree
    assert tree is not None
    outline = outline_of(tree)
    passages = outline.passages[: by_network.PASSAGES_AT_ONCE]
    counts = np.array([len(words(passage.text)) for passage in passages], np.float32)
    quoted = np.array(quoted_words([passage.text for passage in passages], main_text), np.float32)

    def example(numbers: Sequence[int], main_words: int) -> Example:
        chosen = [passages[number] for number in numbers]
        regions = regions_of(outline, chosen)
        inputs = inputs_of(chosen, regions, title_of(tree) or "")
        names = [tuple(regions.namings[naming].split()) for naming in regions.naming]
        return Example(site_of(page.url), inputs, names, counts[numbers], quoted[numbers], main_words)

    is_main = 2 * quoted > counts
    if is_main.any():
        yield example(list(range(len(passages))), len(words(main_text)))
        if random.random() < ABRIDGED_SHARE:
            kept = _abridged(is_main, random)
            yield example(kept, int(quoted[kept].sum()))


def _abridged(is_main: np.ndarray, random: np.random.Generator) -> list[int]:
    """The start of the main text, and runs of the rest: from none of it to all."""
    main = is_main & (is_main.cumsum() <= 2 ** random.uniform(1.5, 6))
    runs = np.repeat(random.random(len(is_main)) < random.uniform(-0.15, 1) ** 3, 6)[: len(is_main)]
    return np.flatnonzero(main | (runs & ~is_main)).tolist()


def cross_validate(corpus: Corpus, examples: list[Example], taxonomy: Path | None) -> None:
    """Each page goes through the real filters, with a network that has seen no page of its site."""
    networks = [
        by_network.Network.of(*fit([example for example in examples if fold_of(example.site) != fold]))
        for fold in range(FOLDS)
    ]
    texts: dict[str, dict[str, str]] = {name: {} for name in FILTERS}
    for page in corpus.pages():
        document = parse(page)
        with patch.object(by_network, "shipped_network", return_value=networks[fold_of(site_of(page.url))]):
            for name in FILTERS:
                texts[name][page.url] = extract(document, name).text
    mentions = corpus.mentions(taxonomy) if taxonomy else None
    for name in FILTERS:
        print(f"{name:12}F1 {corpus.f1(texts[name])}", surviving(mentions, texts[name]) if mentions else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds pages.warc.gz, gold.jsonl.gz and score.py")
    parser.add_argument("--cross-validate", action="store_true", help="print F1 and leave the shipped model alone")
    parser.add_argument("--taxonomy", type=Path, help="also print how many of its mentions survive each filter")
    arguments = parser.parse_args()
    corpus = Corpus(arguments.folder)
    random = np.random.default_rng(0)
    examples = [
        example for page in corpus.pages() for example in examples_of(page, corpus.gold[page.url]["text"], random)
    ]
    if arguments.cross_validate:
        cross_validate(corpus, examples, arguments.taxonomy)
        return
    vocabulary, weights = fit(examples)
    np.savez_compressed(by_network.MODEL, vocabulary=vocabulary, **weights)
    print(f"Wrote {by_network.MODEL}. Raise FILTER_CODE in schemas/models.py, for results have changed.")


if __name__ == "__main__":
    main()
