"""How a taxonomy was read, and what in it will not work as its author may expect."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from ....taxonomy.headings import is_acronym
from ....taxonomy.languages import primary_language
from ....taxonomy.taxonomy import Concept, Label, Taxonomy
from ....taxonomy.words import WORD, usage
from .terms.term_signals import is_function_word
from .terms.terms import can_be_spotted

Problem = Literal[
    "class",
    "no letters",
    "function word",
    "sentence",
    "namesakes",
    "everyday name",
    "everyday alias",
    "everyday term",
    "untranslated",
]

_PROBLEMS: dict[Problem, str] = {
    "class": "Never spotted, as they only group others or lack a label in the chosen languages (`spot` overrides)",
    "no letters": "Never spotted, as they have no letters or are a term of one letter",
    "function word": "Linked only after an article, as text nearly always means another word",
    "sentence": "Unlikely to stand in any text, as they have over ten words",
    "namesakes": "Shared by concepts that nothing tells apart, so neither is linked (add a description or popularity)",
    "everyday name": "Names that are everyday words, linked only with a capital (for subjects, set `kind` to term)",
    "everyday alias": "Everyday words that stand for a concept with another label, wherever a page has them",
    "everyday term": "Terms so common that most pages will have them",
    "untranslated": "Without a preferred label in one of the chosen languages",
}
_EXAMPLES = 8
_LONGEST_WORDS = 10
_ALIAS_ZIPF, _TERM_ZIPF = 4.5, 5.25


class Finding(Struct, frozen=True):
    """The labels that have one problem, the commonest words first."""

    problem: Problem
    labels: list[str]

    def __str__(self) -> str:
        rest = f" and {len(self.labels) - _EXAMPLES:,} more" if len(self.labels) > _EXAMPLES else ""
        return f"{_PROBLEMS[self.problem]}: {', '.join(map(repr, self.labels[:_EXAMPLES]))}{rest}."


class TaxonomyReport(Struct, frozen=True):
    """`concepts` are those that can be linked, and are `names` or `terms`. `warnings` has `findings` in words."""

    concepts: int
    names: int
    terms: int
    classes: int
    collections: int
    languages: list[str]
    labels_by_language: dict[str, int]
    name_examples: list[str]
    term_examples: list[str]
    warnings: list[str]
    findings: list[Finding]


def check_taxonomy(taxonomy: Taxonomy, notices: Sequence[str] = (), chosen: Sequence[str] = ()) -> TaxonomyReport:
    """`notices` come from reading its files, in the `chosen` languages. "und" stands for no known language."""
    answers = [concept for concept in taxonomy.concepts.values() if not concept.is_class]
    names, terms = ([c.label for c in answers if c.is_term == wanted] for wanted in (False, True))
    languages = Counter(
        language or "und"
        for c in answers
        for _, language in {(each.text, each.language) for each in taxonomy.labels(c)}
    )
    by_language = dict(sorted(languages.items(), key=lambda entry: (-entry[1], entry[0])))
    found: dict[Problem, dict[str, float]] = {problem: {} for problem in _PROBLEMS}
    for problem, label, zipf in _problems(taxonomy, answers):
        found[problem][label] = zipf
    found["untranslated"] = dict.fromkeys(_untranslated(taxonomy, chosen), 0)
    findings = [
        Finding(problem, sorted(labels, key=lambda label: (-labels[label], label)))
        for problem, labels in found.items()
        if labels
    ]
    lacks_language = terms and "" in taxonomy.term_languages
    unknown = (
        ["Some terms have no known language, so they match in every one: give --language."] if lacks_language else []
    )
    return TaxonomyReport(
        concepts=len(answers),
        names=len(names),
        terms=len(terms),
        classes=len(taxonomy.concepts) - len(answers),
        collections=len(taxonomy.collections),
        languages=[language for language in by_language if language != "und"],
        labels_by_language=by_language,
        name_examples=names[:: len(names) // _EXAMPLES + 1],
        term_examples=terms[:: len(terms) // _EXAMPLES + 1],
        warnings=[*notices, *unknown, *map(str, findings)],
        findings=findings,
    )


def _untranslated(taxonomy: Taxonomy, chosen: Sequence[str]) -> Iterator[str]:
    for concept in taxonomy.concepts.values():
        spoken = {label.language for label in taxonomy.labels(concept) if label.is_preferred}
        if lacking := [tag for tag in dict.fromkeys(map(primary_language, chosen)) if tag not in spoken]:
            yield f"{concept.label} ({', '.join(lacking)})"


def _problems(taxonomy: Taxonomy, answers: list[Concept]) -> Iterator[tuple[Problem, str, float]]:
    """Each with its label, and how common that is as a word."""
    for concept in taxonomy.concepts.values():
        if concept.is_class:
            yield "class", concept.label, 0
    sharing: dict[tuple[str, str], dict[str, tuple[Concept, Label]]] = {}
    for concept in answers:
        # Of a label that may be a name or a term, the likelier reading.
        labels = {(label.text, label.language): label for label in reversed(taxonomy.labels(concept))}
        for label in labels.values():
            if problem := _problem(label):
                shown = label.text if label.is_preferred else f"{label.text} → {concept.label}"
                yield problem, shown, usage(label.text, label.language).zipf
            key = (label.text if is_acronym(label.text) else label.text.lower(), label.language * label.is_term)
            sharing.setdefault(key, {}).setdefault(concept.iri, (concept, label))
    for namesakes in (list(each.values()) for each in sharing.values() if len(each) > 1):
        rivals = [concept for concept, label in namesakes if label.is_preferred] or [c for c, _ in namesakes]
        marks = {(c.popularity, c.description, c.parents, c.requires, c.excludes) for c in rivals}
        if len(rivals) > 1 and len(marks) == 1:
            yield "namesakes", namesakes[0][1].text, 0


def _problem(label: Label) -> Problem | None:
    text, words = label.text, WORD.findall(label.text)
    if not (can_be_spotted(text) if label.is_term else any(map(str.isalpha, text))):
        return "no letters"
    if len(words) > _LONGEST_WORDS:
        return "sentence"
    if len(words) > 1 or is_acronym(text):
        return None
    word = usage(text, label.language)
    if not label.is_term:
        return "everyday name" if usage(text).ordinary > 0.5 else None
    if is_function_word(text, label.language or "en"):
        return "function word"
    if label.is_preferred:
        return "everyday term" if word.zipf >= _TERM_ZIPF else None
    return "everyday alias" if word.zipf >= _ALIAS_ZIPF else None
