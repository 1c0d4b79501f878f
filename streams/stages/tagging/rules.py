"""The user's word on a spot, which is final: a judgment of it, and then the rules of the taxonomy."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache

from ....schemas.linking import Judgment, Spot
from ....taxonomy.rules import bound_label, site_of_rule
from ....taxonomy.taxonomy import Taxonomy
from ....taxonomy.words import skeleton
from .context import Verdicts, first_present, sides
from .scored_spots import Option


class Rules:
    """What the user has said about a taxonomy's concepts. `iris` are those with a judgment or a word rule."""

    def __init__(self, taxonomy: Taxonomy, judgments: Iterable[Judgment]) -> None:
        self._concepts = taxonomy.concepts
        self._verdicts = Verdicts(judgments)
        self.iris = set(self._verdicts.iris)
        self._sites: dict[str, list[tuple[str, str]]] = {}
        for concept in taxonomy.concepts.values():
            if concept.requires or concept.excludes:
                self.iris.add(concept.iri)
            for site in concept.sites:
                host, slash, path = site.partition("/")
                self._sites.setdefault(host, []).append((f"{slash}{path}/", concept.iri))
        self._phrases = lru_cache(maxsize=1 << 13)(self._phrases_for)

    def owners(self, url: str) -> set[str]:
        """The concepts that name the page's site, or a domain above it, as their own."""
        host, slash, path = (site_of_rule(url) or "").partition("/") if self._sites else ("", "", "")
        labels = host.split(".")
        sites = (site for n in range(len(labels)) for site in self._sites.get(".".join(labels[n:]), ()))
        return {iri for folder, iri in sites if f"{slash}{path}/".startswith(folder)}

    def apply(self, text: str, spot: Spot, option: Option, is_at_home: bool) -> None:
        """Settles the option, or adds to its signals. On the concept's own site it requires no words."""
        before, label, after = sides(text, spot)
        requires, excludes = self._phrases(option.iri, label)
        verdicts = self._verdicts
        # A judgment may quote just the spot's window, with the words that its edges cut in half.
        judged = option.iri in verdicts.iris and (
            verdicts.at(option.iri, text, spot.start, spot.end) or verdicts.find(option.iri, before, label, after)
        )
        if judged:
            option.score = float(judged.correct)
            option.note = f"judged {'right' if judged.correct else 'wrong'} in this context"
        elif excludes and (word := first_present(excludes, before + label + after)):
            option.score, option.note = 0, f"the context has {word!r}, which the concept excludes"
        elif is_at_home:
            option.signals["own_site"] = 1.5
        elif requires and not first_present(requires, f"{before} | {after}"):
            option.score, option.note = 0, f"the context has none of the required words: {', '.join(requires)}"
        elif requires:
            option.signals["required_word"] = 1.5

    def _phrases_for(self, iri: str, surface: str) -> tuple[tuple[str, ...], ...]:
        """Those required and those excluded, where the concept is written so."""
        concept, written = self._concepts[iri], skeleton(surface)
        kinds = [[bound_label(rule, concept.labels) for rule in kind] for kind in (concept.requires, concept.excludes)]
        meant = ""
        if any(label for rules in kinds for label, _ in rules):
            # A plural or a short form follows the label that it is closest to.
            meant = max(map(skeleton, concept.labels), key=lambda each: SequenceMatcher(None, written, each).ratio())
        return tuple(tuple(phrase for label, phrase in rules if skeleton(label) in ("", meant)) for rules in kinds)
