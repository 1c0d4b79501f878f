"""Says why a label that stands in a text was not spotted."""

from bisect import bisect_right
from collections.abc import Sequence

from .....document.language import TextLanguages
from .....schemas.linking import Spot, Unspotted
from .....taxonomy.headings import is_acronym
from .....taxonomy.languages import language_group
from .....taxonomy.taxonomy import Concept, Label, Taxonomy
from ..terms.terms import can_be_spotted, term_forms
from .folding import Folded
from .phrases import Phrases
from .word_breaks import is_whole_word, script_language

MOST_UNSPOTTED = 1000
_LONGEST_TEXT = 1 << 20


class LabelFinder:
    """Finds every label of a taxonomy, whatever its case, accents or language."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        entries = [(text, concept) for concept in taxonomy.concepts.values() for text in concept.labels]
        entries += [
            (form, concept)
            for concept in taxonomy.concepts.values()
            for label in concept.matched
            for form, _ in term_forms(label, label.language)
            if form != label.text
        ]
        self._entries = entries
        self._phrases = Phrases([text for text, _ in entries])

    def unspotted(self, text: str, spots: Sequence[Spot], languages: TextLanguages) -> tuple[Unspotted, ...]:
        """The first place of each label and reason, in order."""
        folded = Folded(text[:_LONGEST_TEXT])
        keys, firsts, lasts = self._phrases.find(folded)
        ends, language = [spot.end for spot in spots], script_language(text)
        found: dict[tuple[str, str], Unspotted] = {}
        for start, end, key in sorted(
            zip(folded.starts[firsts].tolist(), folded.ends[lasts].tolist(), keys.tolist(), strict=True)
        ):
            following = bisect_right(ends, start)
            spot = spots[following] if following < len(spots) and spots[following].start < end else None
            for form, concept in map(self._entries.__getitem__, self._phrases.with_key(key)):
                if spot and concept.iri in spot.candidates:
                    continue
                if spot and spot.end - spot.start >= end - start and (spot.start, spot.end) != (start, end):
                    why = f"it overlaps the longer spot {text[spot.start : spot.end]!r}"
                elif not is_whole_word(text, start, end, language):
                    why = "it stands inside another word"
                else:
                    why = self._why(text[start:end], form, concept, languages.at(start))
                found.setdefault(
                    (concept.iri, why), Unspotted(start, end, text[start:end], concept.iri, concept.label, why)
                )
            if len(found) >= MOST_UNSPOTTED:
                break
        return tuple(found.values())

    def _why(self, surface: str, form: str, concept: Concept, language: str) -> str:
        labels = [label for label in self._taxonomy.labels(concept) if _gives(label, form)]
        if concept.is_class:
            return "the concept is a class, which only groups others: `spot` makes it an answer"
        if not labels:
            return f"{form!r} is not in a language that --language names"
        if not can_be_spotted(form):
            return "the label has too few letters"
        terms = [label for label in labels if label.is_term]
        if terms and not any(language_group(label.language) in (language, "") for label in terms):
            spoken = ", ".join(sorted({label.language for label in terms}))
            return f"{form!r} is a term in {spoken}, and this text is in {language or 'no known language'}"
        if surface.lower() != form.lower():
            return f"its accents or punctuation differ from those of {form!r}"
        if any(map(is_acronym, form.split())):
            return f"{form!r} keeps its capitals"
        return f"{form!r} is read as a name, which needs its capital: set `kind` to term if it is a subject"


def _gives(label: Label, form: str) -> bool:
    return form == label.text or any(form == text for text, _ in term_forms(label, label.language))
