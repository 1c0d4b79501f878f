"""Names and terms that the taxonomy probably lacks, as rows that can be added to it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from math import sqrt
from typing import BinaryIO, Literal

from msgspec import Struct, structs

from ..schemas.urls import site_of
from ..sinks.spreadsheet import write_spreadsheet
from ..sinks.view.archive import Archive
from ..sinks.view.lookups import entities_on
from ..sinks.view.mined import store
from ..streams.stages.tagging.spotting.forms import Vocabulary
from ..taxonomy.taxonomy import Concept
from ..taxonomy.words import WORD, ordinariness, skeleton
from .evidence import Evidence, Tally, clear_winner
from .placing import Places
from .terms import Terms
from .variants import extends_a_label, variant_of

MIN_PAGES = 3

# One definition or link does not speak for a name that more sites than this use without it.
_SITES_PER_CLUE = 5
# Capitals that no page troubles to spell out are mostly jargon.
_JARGON_WEIGHT = 0.3
_MID_SENTENCE_SHARE = 0.2
# A label that is linked more often than this, against its other uses, mostly has the taxonomy's sense.
_LINKED_SHARE = 0.3
_MOST_TERMS = 1000

Clue = Literal["acronym", "anchor", "variant", "name", "term", "sense"]


class Parent(Struct, frozen=True):
    iri: str
    label: str


class Suggestion(Struct, frozen=True):
    """A name that the taxonomy lacks.

    `name` is an alias for the concept `iri` or, without an `iri`, a name of a new concept, `label`. A term has
    its `language`, and its likeliest `parents` as a new concept.
    """

    name: str
    iri: str | None
    label: str
    source: Clue
    pages: int
    sites: int
    mentions: int
    score: float
    example: str
    url: str
    language: str | None = None
    parents: tuple[Parent, ...] = ()


def mine_aliases(
    archive: Archive, min_pages: int = MIN_PAGES, is_open: Callable[[Suggestion], bool] = lambda row: True
) -> list[Suggestion]:
    """`is_open` says that the user has not decided on a suggestion yet."""
    with archive.database.snapshot():
        model = archive.model or ""
        rows = list(filter(is_open, _Adviser(archive, min_pages).suggestions()))
    store(archive.database, "aliases", model, rows)
    return rows


def write_additions(rows: Iterable[Suggestion], output: BinaryIO) -> None:
    """Write the suggestions as a taxonomy table, with each term under its likeliest parent."""
    header = "id", "label", "aliases", "source", "pages", "sites", "mentions", "example", "url", "language", "parent"

    def cells(row: Suggestion) -> tuple[object, ...]:
        names = row.iri, row.label if row.language is None or not row.iri else "", row.name * (row.name != row.label)
        seen = row.source, row.pages, row.sites, row.mentions, row.example, row.url
        return *names, *seen, row.language, row.parents[0].iri if row.parents and not row.iri else None

    write_spreadsheet(header, map(cells, rows), output)


class _Adviser:
    def __init__(self, archive: Archive, min_pages: int) -> None:
        self._taxonomy, self._min_pages, self._terms = archive.taxonomy(), min_pages, Terms()
        self._evidence = Evidence(archive, partial(self._terms.read, expected=self._taxonomy.term_languages))
        self._vocabulary = Vocabulary(self._taxonomy)
        forms = self._vocabulary.forms
        # The linker saw these and let them go, so to add them would change nothing.
        self._known: dict[str, set[str]] = {}
        for concept in self._taxonomy.concepts.values():
            for form in (*concept.labels, *(form for form, _ in forms(concept))):
                self._known.setdefault(skeleton(form), set()).add(concept.iri)
        self._archive = archive

    def suggestions(self) -> list[Suggestion]:
        """One for each name, from its best clue. A thesaurus gets its terms first, and a list of names its names."""
        names, taken = [], set(self._known)
        for row in (*self._from_acronyms(), *self._from_anchors(), *self._from_variants(), *self._from_names()):
            key = skeleton(row.name)
            if key not in taken and skeleton(row.name.removesuffix("s")) not in taken:
                taken |= {key, skeleton(row.label)}
                names.append(row)
        names.sort(key=lambda row: (not row.iri, not self._is_offshoot(row), -row.score, row.name))
        terms, concepts = list(self._from_terms()), self._taxonomy.concepts.values()
        if 2 * sum(concept.is_term for concept in concepts) <= sum(not concept.is_class for concept in concepts):
            return names + [row for row in terms if skeleton(row.name) not in taken and row.name.islower()]
        aliases, listed = {skeleton(row.name): row for row in names if row.iri}, {skeleton(row.name) for row in terms}
        terms = [aliases.get(skeleton(row.name), row) for row in terms]
        return [*dict.fromkeys(terms), *(row for row in names if skeleton(row.name) not in listed)]

    def _from_terms(self) -> Iterator[Suggestion]:
        candidates = self._terms.scored(self._min_pages)
        languages, taxonomy = {key[0] for key in candidates}, self._taxonomy
        places = {language: Places(taxonomy, language, set(candidates)) for language in languages}
        scores = {}
        for key, term in candidates.items():
            namesake = places[key[0]].known.get(key)
            if namesake and (taxonomy.concepts[namesake].is_class or term.linked > _LINKED_SHARE * term.tally.mentions):
                continue
            if namesake or skeleton(term.name) not in self._known:
                scores[key] = term.score + places[key[0]].want(key, term.rarity)
        for key in sorted(scores, key=lambda key: (-scores[key], key))[:_MOST_TERMS]:
            term, place = candidates[key], places[key[0]]
            iri = place.synonym(key, term.name, term.contexts)
            (shown := Tally()).add(*term.first_uses.get((term.name, True)) or term.first_uses[term.name, False])
            row = self._suggest(term.name, iri, "sense" if key in place.known else "term", term.tally, shown)
            above = place.parents(key, term.name, term.contexts)
            parents = tuple(Parent(parent, taxonomy.label(parent)) for parent in above)
            yield structs.replace(row, score=round(scores[key], 1), language=key[0], parents=parents)

    def _is_offshoot(self, row: Suggestion) -> bool:
        return not row.iri and extends_a_label(row.label, self._own_name)

    def _from_acronyms(self) -> Iterator[Suggestion]:
        for acronym, long_forms in self._evidence.definitions.items():
            form, definitions = _agreed_long_form(long_forms)
            if not definitions:
                continue
            defined = long_forms[form]
            if skeleton(acronym) in self._known:
                if (iri := self._meaning(acronym)) and _may_spell_out(form, acronym, self._taxonomy.concepts[iri]):
                    yield self._suggest(form, iri, "acronym", defined, defined)
                continue
            if (len(acronym) < 3 or ordinariness(acronym) > 0.5) and definitions < self._min_pages:
                continue
            used, in_full = self._uses(acronym, defined), max(definitions, self._uses(form, defined).pages)
            if iri := self._meaning(form):
                if definitions > 1 or self._is_borne_out(used, iri):
                    yield self._suggest(acronym, iri, "acronym", used, defined)
            elif used.pages >= self._min_pages and skeleton(form) not in self._known and _speak_for(in_full, used):
                yield self._suggest(acronym, None, "acronym", used, defined, form)

    def _from_anchors(self) -> Iterator[Suggestion]:
        for name, targets in self._evidence.anchors.items():
            target = clear_winner(Counter({target: tally.pages for target, tally in targets.items()}))
            if not (target and (iri := self._evidence.subject_of(target))):
                continue
            linking, used = targets[target], self._uses(name, targets[target])
            is_agreed = linking.pages >= min(2, self._min_pages) and _speak_for(linking.pages, used)
            if is_agreed and not self._extends_a_name(name, iri):
                yield self._suggest(name, iri, "anchor", used, linking)

    def _extends_a_name(self, name: str, iri: str) -> bool:
        """Whether the name adds words to one of the concept's, as "Shell Careers" does to Shell."""
        words = set(name.split())
        has_label = any(set(label.split()) < words for label in self._taxonomy.concepts[iri].labels)
        return has_label or (len(words) > 1 and iri in map(self._meaning, words))

    def _from_variants(self) -> Iterator[Suggestion]:
        for name, tally in sorted(self._evidence.names.items(), key=lambda item: (-item[1].pages, item[0])):
            if tally.pages >= min(2, self._min_pages) and (iri := variant_of(name, self._own_name)):
                yield self._suggest(name, iri, "variant", tally, tally)

    def _own_name(self, label: str) -> str | None:
        """The concept with this name, or the one of its namesakes that the corpus means. A person has no variants."""
        iris = self._known.get(skeleton(label), ())
        concept = self._taxonomy.concepts.get((next(iter(iris)) if len(iris) == 1 else self._meaning(label)) or "")
        is_own = concept and not (concept.is_term or concept.is_class) and self._vocabulary.kind(concept) == "other"
        return concept.iri if concept and is_own else None

    def _from_names(self) -> Iterator[Suggestion]:
        names = self._evidence.names
        frequent = [name for name, tally in names.items() if tally.pages >= self._min_pages and self._is_name(name)]
        # The commonest spelling comes first, and a singular before its plural.
        for name in sorted(frequent, key=lambda name: (name.endswith("s"), -names[name].pages, name)):
            yield self._suggest(name, None, "name", names[name], names[name])

    def _uses(self, name: str, clue: Tally) -> Tally:
        """The name's unlinked uses, and the clue's other pages, where it may be linked or outside the prose."""
        unlinked = self._evidence.names.get(name, Tally())
        urls = sorted({*unlinked.urls, *clue.urls})
        return Tally(unlinked.mentions + len(urls) - unlinked.pages, urls)

    def _is_name(self, name: str) -> bool:
        """Whether the corpus capitalises it in mid-sentence, and more often than it writes it in lower case."""
        proofs = self._evidence.mid_sentence[name]
        is_word = name.istitle() and self._evidence.lower_case[name.lower()] > proofs
        return proofs >= _MID_SENTENCE_SHARE * self._evidence.names[name].mentions and not is_word

    def _is_borne_out(self, acronym: Tally, iri: str) -> bool:
        """Whether one page's definition is enough: for an organisation, or if the two often share a page."""
        together = sum(iri in entities_on(self._archive, url) for url in acronym.urls)
        is_likely = self._vocabulary.kind(self._taxonomy.concepts[iri]) == "other" and _speak_for(2, acronym)
        return is_likely or together >= min(2, acronym.pages / 2)

    def _meaning(self, name: str) -> str | None:
        """What the corpus's mentions of a label of the taxonomy were linked to."""
        return clear_winner(self._evidence.meanings.get(skeleton(name), Counter()))

    def _suggest(
        self, name: str, iri: str | None, clue: Clue, used: Tally, shown: Tally, label: str = ""
    ) -> Suggestion:
        sites = Counter(map(site_of, used.urls))
        weight = _JARGON_WEIGHT if clue == "name" and name.isupper() else 1
        # Nine pages of one site weigh as much as three of three.
        score = round(weight * sum(map(sqrt, sites.values())), 1)
        label = self._taxonomy.label(iri) if iri else label or name
        counts = used.pages, len(sites), used.mentions
        return Suggestion(name, iri, label, clue, *counts, score, shown.example, shown.urls[0])


def _agreed_long_form(long_forms: Mapping[str, Tally]) -> tuple[str, int]:
    """An acronym's long form, and the pages that give it in any spelling; 0 if the pages disagree."""
    readings: Counter[str] = Counter()
    for form, tally in long_forms.items():
        readings[_stem(form)] += tally.pages
    if not (reading := clear_winner(readings)):
        return "", 0
    spellings = (form for form in long_forms if _stem(form) == reading)
    # A term in lower case matches in any case, and in the plural.
    best = max(spellings, key=lambda form: (form.islower(), not form.endswith("s"), long_forms[form].pages))
    return best, readings[reading]


def _speak_for(clues: int, used: Tally) -> bool:
    return clues >= MIN_PAGES or len(set(map(site_of, used.urls))) <= _SITES_PER_CLUE * clues


def _may_spell_out(long_form: str, acronym: str, concept: Concept) -> bool:
    """Whether the long form fits the concept: the news channel CNN is no convolutional neural network."""
    described = set(WORD.findall(concept.description.lower()))
    words = {word for word in WORD.findall(long_form.lower()) if len(word) > 3}
    return concept.label == acronym and (not described or bool(described & words))


def _stem(long_form: str) -> str:
    return skeleton(long_form.replace("&", "and")).removesuffix("s")
