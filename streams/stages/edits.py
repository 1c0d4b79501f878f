"""Which pages an edit to the taxonomy can affect, so that a replay may carry the others over.

A page's result depends on a few facts about the whole vocabulary, and otherwise only on the concepts whose labels it
has. Whatever else a stage comes to read of the taxonomy must be compared here.
"""

from itertools import islice

from ...document.language import TextLanguages
from ...schemas.records import Text
from ...taxonomy.packing import collector_paused
from ...taxonomy.taxonomy import Concept, Taxonomy
from .subjects.loose_matches import LooseMatcher
from .tagging.rules import Rules
from .tagging.senses.profiles import MOST_SIBLINGS
from .tagging.spotting.folding import Folded, folded_text
from .tagging.spotting.forms import Vocabulary
from .tagging.spotting.headlines import headline_of
from .tagging.spotting.spotter import Spotter

_MOST_CONCEPTS = 5000  # more would be on nearly every page
_LONGEST_TEXT = 200_000  # a longer one is spotted in pieces
_MOST_FORMS = 50  # to look for more takes as long as to spot


class TaxonomyEdit:
    """The step from one taxonomy to another, under the same options and with the same learned data."""

    def __init__(self, old: Taxonomy, new: Taxonomy) -> None:
        with collector_paused():
            before, after = Vocabulary(old), Vocabulary(new)
            touched = _touched(before, after) if _overall(before) == _overall(after) else None
        self.is_global = touched is None or len(touched) > _MOST_CONCEPTS
        self._finders = [_Finder(each, touched) for each in (before, after) if touched and not self.is_global]

    def affects(self, page: Text) -> bool:
        """If not, its spots, mentions, names and subjects are the same under both."""
        return self.is_global or any(finder.finds_in(page) for finder in self._finders)


class _Finder:
    """Looks for some of a vocabulary's concepts in each way that the stages do."""

    def __init__(self, whole: Vocabulary, iris: set[str]) -> None:
        part = whole.part(iris)
        self._is_empty = all(concept.is_class for concept in part.taxonomy.concepts.values())
        self._languages = whole.terms.languages if part.terms.languages else []
        self._spotter, self._rules = Spotter(part), Rules(part.taxonomy, ())
        self._tokens = _KeyTokens(part)
        self._loosely, self._language_of = LooseMatcher(part), LooseMatcher(whole).language_of

    def finds_in(self, page: Text) -> bool:
        if self._rules.owners(page.url):
            return True
        if self._is_empty:
            return False
        if self._spots(page.text, page.lang) or self._spots(headline_of(page.title, page.url), page.lang):
            return True
        if any(self._spots(each.body, None) for each in page.findings.reviews):
            return True
        return bool(self._languages and self._loosely.read(page.text, self._language_of(page.text, page.lang)).matches)

    def _spots(self, text: str, declared: str | None) -> bool:
        if len(text) > _LONGEST_TEXT:
            return True
        if self._languages:
            return bool(self._spotter.spot(text, TextLanguages(text, declared, self._languages)))
        return self._tokens.occur_in(text) and bool(self._spotter.spot(text, None))


class _KeyTokens:
    """The longest token of each form of a vocabulary's names. A text that has none of them needs no spotter."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        concepts = (concept for concept in vocabulary.taxonomy.concepts.values() if not concept.is_class)
        forms = list(islice((form for concept in concepts for form, _ in vocabulary.forms(concept)), _MOST_FORMS + 1))
        tokens = (max(Folded(form).text.split(), key=len, default="") for form in forms)
        self._tokens = set(tokens) if len(forms) <= _MOST_FORMS else {""}

    def occur_in(self, text: str) -> bool:
        folded = folded_text(text)
        return any(token in folded for token in self._tokens)


def _overall(vocabulary: Vocabulary) -> object:
    return vocabulary.taxonomy.language, vocabulary.terms.languages, vocabulary.is_hand_picked


def _touched(before: Vocabulary, after: Vocabulary) -> set[str]:
    """The concepts that were edited, and those that are spotted, scored or ranked otherwise because of them."""
    old, new = before.taxonomy.concepts, after.taxonomy.concepts
    edited = after.taxonomy.edited_since(before.taxonomy)
    touched = (before.terms.generic_iris ^ after.terms.generic_iris) | edited
    moved = {iri for iri in edited if _place(old.get(iri)) != _place(new.get(iri))}
    for taxonomy in (before.taxonomy, after.taxonomy):
        below = [iri for iri in moved if iri in taxonomy.concepts]
        touched.update(parent for iri in below for parent in taxonomy.concepts[iri].parents)
        seen = set(below)
        for iri in below:
            children = [child for child in taxonomy.children.get(iri, ()) if child not in seen]
            seen.update(children)
            below += children
        touched |= seen | _in_profiles(taxonomy, moved)
    by_popularity = {concept.popularity: concept for concept in new.values()}
    reranked = {
        value for value, concept in by_popularity.items() if before.standing(concept) != after.standing(concept)
    }
    if reranked:
        touched.update(iri for iri, concept in new.items() if concept.popularity in reranked)
    return touched


def _in_profiles(taxonomy: Taxonomy, iris: set[str]) -> set[str]:
    """The siblings and related concepts whose profiles may have these concepts' labels."""
    concepts = [taxonomy.concepts[iri] for iri in iris if iri in taxonomy.concepts]
    families = (taxonomy.children[parent] for parent in {parent for each in concepts for parent in each.parents})
    near = {iri for family in families if len(family) <= MOST_SIBLINGS for iri in family}
    near.update(iri for concept in concepts for iri in concept.related)
    return {iri for iri in near if any(label.is_term for label in taxonomy.concepts[iri].matched)}


def _place(concept: Concept | None) -> object:
    """What other concepts see of this one."""
    preferred = [(label.text, label.language) for label in concept.matched if label.is_preferred] if concept else ()
    return concept and (concept.label, preferred, concept.parents, concept.is_class)
