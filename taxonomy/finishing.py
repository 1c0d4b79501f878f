"""From drafts to a taxonomy: checked, canonical, and with its labels and classes settled."""

from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter
from itertools import chain, islice
from urllib.parse import unquote

from msgspec.structs import replace

from ..schemas.errors import WebglossError
from .adjusting import hand_on, keep_branches, switch_off
from .classes import find_classes
from .drafts import Draft, Drafts, local_name, tidy
from .labels import Kind, settle_labels
from .languages import primary_language
from .options import TaxonomyOptions
from .rules import bind, bound_label, site_of_rule
from .taxonomy import Collection, Concept, Label, Taxonomy


def finish(drafts: Drafts, name: str, options: TaxonomyOptions, notices: list[str]) -> Taxonomy:
    """`name` is what errors and notices call the taxonomy. The drafts are used up, which halves the memory."""
    hand_on(drafts)
    switch_off(drafts, name, notices)
    if options.branches:
        keep_branches(drafts, options.branches, name)
    inner = {parent for draft in drafts.values() for parent in draft.parents}
    groups = {iri: drafts.pop(iri) for iri in [iri for iri, draft in drafts.items() if draft.members]}
    for iri in inner:
        draft = drafts.setdefault(iri, replace(groups[iri], is_class=True) if iri in groups else Draft())
        if not draft.label.strip():
            draft.label, draft.is_class = unquote(local_name(iri)).replace("_", " ") or iri, True
    for iri in [iri for iri, draft in drafts.items() if not draft.label.strip()]:
        del drafts[iri]
    if cut := _break_cycles(drafts, inner):
        links = ", ".join(f"{drafts[child].label!r} under {drafts[parent].label!r}" for child, parent in cut[:3])
        more = f" and {len(cut) - 3:,} more" if len(cut) > 3 else ""
        notices.append(f"{name} has a cycle of parents, so this link is left out: {links}{more}.")
        inner = {parent for draft in drafts.values() for parent in draft.parents}
    _relate_both_ways(drafts)
    languages = [primary_language(tag) for tag in options.languages]
    _choose_display_labels([*drafts.values(), *groups.values()], name, options)
    collections = [collection for iri in groups if (collection := _collection(iri, groups, drafts)).members]
    present = {label.language for draft in drafts.values() for label in draft.tagged} if languages else ()
    kinds: dict[str, Kind] = {iri: draft.kind for iri, draft in drafts.items() if draft.kind}
    unsettled = {iri for iri in inner if drafts[iri].is_class is None}
    ruled = {iri: draft for iri, draft in drafts.items() if draft.requires or draft.excludes or draft.sites}
    unmatched = {iri: tidy(draft.off[0]) for iri, draft in drafts.items() if draft.off}
    taxonomy, tagged = Taxonomy((), collections), {}
    while drafts:
        iri, draft = drafts.popitem()
        concept = taxonomy.concepts[iri] = _concept(iri, draft)
        if draft.tagged:
            tagged[iri] = _labels(concept, draft, languages)
    drafts.clear()
    if languages and len(tagged) == len(taxonomy.concepts) and not any(tagged.values()):
        raise _no_such_language(name, "--language", options.languages[0], present)
    notices += _doubtful_rules(taxonomy, ruled, name)
    settle_labels(taxonomy, languages[0] if languages else "", kinds, tagged)
    top_down = list(TopologicalSorter({iri: taxonomy.concepts[iri].parents for iri in sorted(inner)}).static_order())
    classes = find_classes(taxonomy, [iri for iri in reversed(top_down) if iri in unsettled])
    # A concept with no label in the chosen languages keeps its place in the hierarchy, and no more.
    for iri in classes | {iri for iri, labels in tagged.items() if not labels}:
        taxonomy.concepts[iri] = replace(taxonomy.concepts[iri], is_class=True)
    for iri, text in unmatched.items():  # a concept that has no other label keeps its place, as a class
        matched = tuple(label for label in taxonomy.labels(taxonomy.concepts[iri]) if label.text != text)
        concept = taxonomy.concepts[iri]
        taxonomy.concepts[iri] = replace(concept, matched=matched) if matched else replace(concept, is_class=True)
    return taxonomy


def _break_cycles(drafts: Drafts, inner: set[str]) -> list[tuple[str, str]]:
    """Removes each link that closes a cycle, in an order that does not depend on the file's, and returns them."""
    cut, is_open = [], {}
    for start in sorted(inner):
        path = [] if start in is_open else [(start, iter(sorted(set(drafts[start].parents))))]
        is_open.setdefault(start, True)
        while path:
            child, parents = path[-1]
            if (parent := next(parents, None)) is None:
                is_open[path.pop()[0]] = False
            elif parent not in is_open:
                is_open[parent] = True
                path.append((parent, iter(sorted(set(drafts[parent].parents)))))
            elif is_open[parent]:
                cut.append((child, parent))
                drafts[child].parents = tuple(other for other in drafts[child].parents if other != parent)
    return cut


def _relate_both_ways(drafts: Drafts) -> None:
    related: dict[str, set[str]] = {}
    for iri, draft in drafts.items():
        for other in draft.related:
            if other in drafts and other != iri:
                related.setdefault(iri, set()).add(other)
                related.setdefault(other, set()).add(iri)
        draft.related = ()
    for iri, others in related.items():
        drafts[iri].related = tuple(sorted(others))


def _collection(iri: str, groups: Drafts, drafts: Drafts) -> Collection:
    nested = [iri]
    for group in nested:
        nested += [member for member in groups[group].members if member in groups and member not in nested]
    members = {member for group in nested for member in groups[group].members if member in drafts}
    return Collection(iri, tidy(groups[iri].label) or local_name(iri), tuple(sorted(members)))


def _concept(iri: str, draft: Draft) -> Concept:
    label = tidy(draft.label)
    aliases = draft.aliases and _distinct(draft.aliases, label)
    concept = Concept(
        iri,
        label,
        draft.parents if len(draft.parents) < 2 else tuple(sorted(set(draft.parents))),
        draft.popularity,
        draft.description and tidy(draft.description),
        aliases,
        draft.hidden and _distinct(draft.hidden, label, *aliases),
        bool(draft.is_class),
        draft.coordinates,
        related=draft.related,
    )
    if not (draft.requires or draft.excludes or draft.sites):
        return concept
    return replace(
        concept,
        requires=_distinct(bind(draft.requires, concept.labels)),
        excludes=_distinct(bind(draft.excludes, concept.labels)),
        sites=_distinct(filter(None, map(site_of_rule, draft.sites))),
    )


def _doubtful_rules(taxonomy: Taxonomy, drafts: Drafts, name: str) -> Iterator[str]:
    """One notice of each kind. A `sites` column of numbers, as `mine aliases` writes, is no mistake."""
    unbound = (
        f"{name}: the rule {rule!r} starts with no label of {concept.label!r}, so it is one phrase for all its labels."
        for concept in map(taxonomy.concepts.__getitem__, drafts)
        for rule in concept.requires + concept.excludes
        if ":" in rule and not bound_label(rule, concept.labels)[0]
    )
    no_sites = (
        f"{name}: {site!r} is left out of the sites of {draft.label!r}. Write each as example.org or example.org/path."
        for draft in drafts.values()
        for site in draft.sites
        if not site.isdigit() and not site_of_rule(site)
    )
    return chain(islice(unbound, 1), islice(no_sites, 1))


def _distinct(texts: Iterable[str], *taken: str) -> tuple[str, ...]:
    return tuple(sorted(set(map(tidy, texts)).difference(taken, ("",))))


def _choose_display_labels(drafts: list[Draft], name: str, options: TaxonomyOptions) -> None:
    if not (language := options.shown_language):
        return
    is_found = False
    for draft in drafts:
        if texts := [label.text for label in draft.tagged if label.is_preferred and label.language == language]:
            is_found = True
            if draft.label not in texts:
                draft.label, draft.aliases = texts[0], (*draft.aliases, draft.label)
    if options.display_language and not is_found and any(draft.tagged for draft in drafts):
        raise _no_such_language(
            name,
            "--display-language",
            options.display_language,
            {each.language for draft in drafts for each in draft.tagged},
        )


def _no_such_language(name: str, option: str, tag: str, present: Iterable[str]) -> WebglossError:
    return WebglossError(f"{name} has no labels in {tag!r}: give {option} one of {', '.join(sorted(present))}.")


def _labels(concept: Concept, draft: Draft, languages: list[str]) -> tuple[Label, ...]:
    """Each label once in each of its languages, with the preferred ones first."""
    language = draft.tagged[0].language
    if draft.tagged == concept.plain_labels(language):  # as in most sources that have one language
        return draft.tagged if not languages or not language or language in languages else ()
    if len(draft.tagged) == 1 and len(concept.labels) == 1:
        labels = [Label(concept.label, language, True)]
    else:
        is_preferred: dict[tuple[str, str], bool] = {}
        for label in draft.tagged:
            key = (tidy(label.text), label.language)
            is_preferred[key] = is_preferred.get(key, False) or label.is_preferred
        untagged = set(concept.labels).difference(text for text, _ in is_preferred)
        is_preferred |= {(text, ""): text == concept.label for text in untagged}
        order = {text: place for place, text in enumerate(concept.labels)}
        labels = [Label(*key, preferred) for key, preferred in is_preferred.items() if key[0]]
        labels.sort(key=lambda label: (not label.is_preferred, order[label.text], label.language))
    return tuple(label for label in labels if not languages or not label.language or label.language in languages)
