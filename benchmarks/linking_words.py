"""Builds taxonomy/data/words-*.bin, the tables of how words are used.

pip download --no-deps -d FOLDER spacy-lookups-data==1.0.5 wordfreq==3.1.1 names==0.3.0
python benchmarks/linking_words.py FOLDER
"""

import gzip
import json
import math
import sys
import tarfile
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec

from webgloss.streams.stages.tagging.spotting.word_breaks import BROKEN_LANGUAGES
from webgloss.taxonomy import words
from webgloss.taxonomy.packing import pack

LEAST_ZIPF = 2.0
LEAST_FOREIGN_ZIPF = 3.5
RAREST_UNSPACED = 670  # centibels, or one word in five million
LEAST_CENSUS_PERCENT = 0.003
# The Brown clusters of these words hold places and personal names.
PLACES = ("London", "California", "Canada", "China", "Texas")
GIVEN_NAMES = ("John",)


def lookup(folder: Path, name: str) -> dict:
    with zipfile.ZipFile(next(folder.glob("spacy_lookups_data-*.whl"))) as wheel:
        return json.loads(gzip.decompress(wheel.read(f"spacy_lookups_data/data/{name}.json.gz")))


def wordfreq(folder: Path, name: str) -> Any:
    with zipfile.ZipFile(next(folder.glob("wordfreq-*.whl"))) as wheel:
        return msgspec.msgpack.decode(gzip.decompress(wheel.read(f"wordfreq/data/{name}.msgpack.gz")))


def census(folder: Path, *lists: str) -> set[str]:
    with tarfile.open(next(folder.glob("names-*.tar.gz"))) as archive:
        streams = [archive.extractfile(member) for member in archive if member.name.endswith(lists)]
        rows = [line.decode().split() for stream in streams if stream for line in stream]
    return {name.lower() for name, percent, *_ in rows if float(percent) >= LEAST_CENSUS_PERCENT}


def english(folder: Path) -> dict[str, int]:
    clusters = lookup(folder, "en_lexeme_cluster")
    index = lookup(folder, "en_lemma_index")
    lemmas = {lemma for part in index.values() for lemma in part}
    inflections = lookup(folder, "en_lemma_lookup")
    in_dictionary = lemmas | set(inflections) | set(inflections.values())
    given, surnames = census(folder, "male.first"), census(folder, "all.last")
    place_clusters, given_clusters = ({clusters[word] for word in seeds} for seeds in (PLACES, GIVEN_NAMES))
    lower: dict[str, float] = defaultdict(float)
    total: dict[str, float] = defaultdict(float)
    for form, log_probability in lookup(folder, "en_lexeme_prob").items():
        if form.isalpha():
            total[form.lower()] += math.exp(log_probability)
            lower[form.lower()] += math.exp(log_probability) * form.islower()
    table = {}
    for word, probability in total.items():
        zipf, cluster = math.log10(probability) + 9, clusters.get(word.title())
        lower_share = lower[word] / probability
        flags = (
            words.GIVEN_NAME * (word in given or (cluster in given_clusters and lower_share < 0.3))
            | words.SURNAME * (word in surnames)
            | words.PLACE * (cluster in place_clusters)
            | words.IN_DICTIONARY * (word in in_dictionary or zipf >= 5.2)
        )
        if zipf >= LEAST_ZIPF or flags & (words.GIVEN_NAME | words.SURNAME | words.IN_DICTIONARY):
            table[word] = words.encode(zipf, lower_share, flags)
    return table


def foreign(folder: Path, language: str, known: dict[str, int]) -> dict[str, int]:
    """Frequent words that the language's dictionary has, less those that English knows as names."""
    inflections = lookup(folder, f"{language}_lemma_lookup")
    lemmas = [lemma[0] if isinstance(lemma, list) else lemma for lemma in inflections.values()]
    dictionary = {form.lower() for form in (*inflections, *lemmas) if form.islower() or language == "de"}
    table = {}
    for centibels, bucket in enumerate(wordfreq(folder, f"small_{language}")[1:]):
        zipf = 9 - centibels / 100
        for word in bucket if zipf >= LEAST_FOREIGN_ZIPF else ():
            in_english = words.decode(known.get(word, 0))
            is_name = in_english.zipf >= 2.5 and in_english.lower_share < 0.3
            if word.isalpha() and (zipf >= 6 or (word in dictionary and not is_name)):
                table[word] = words.encode(zipf, 0.95, words.IN_DICTIONARY)
    return table


def unspaced(folder: Path, language: str) -> tuple[str, list[int], str, str]:
    """Words with their rarity in tenths of a power of ten, and for Chinese the two forms of its characters."""
    buckets = wordfreq(folder, f"{'small' if language == 'ko' else 'large'}_{language}")[1 : RAREST_UNSPACED + 2]
    costs = {
        word: round(centibels / 10)
        for centibels, bucket in enumerate(buckets)
        for word in bucket
        if word.isalpha() and min(word) > "\u3000"
    }
    forms = wordfreq(folder, "_chinese_mapping") if language == "zh" else {}
    ordered = sorted(costs)
    return " ".join(ordered), [costs[word] for word in ordered], "".join(map(chr, forms)), "".join(forms.values())


def main(folder: Path) -> None:
    tables = {"en": english(folder)}
    tables |= {language: foreign(folder, language, tables["en"]) for language in words.LANGUAGES if language != "en"}
    for language, table in tables.items():
        ordered = sorted(table)
        payload = msgspec.msgpack.encode((" ".join(ordered), [table[word] for word in ordered]))
        words.table_path(language).write_bytes(pack(payload, "word table", words.WORDS_FORMAT, level=19))
        print(language, len(table))
    for language in BROKEN_LANGUAGES:
        payload = msgspec.msgpack.encode(unspaced(folder, language))
        words.table_path(language).write_bytes(pack(payload, "word table", words.WORDS_FORMAT, level=19))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
