"""What is left of the drafts once deprecated concepts, switched-off labels and unwanted branches are gone."""

from collections.abc import Collection
from difflib import get_close_matches

from msgspec.structs import replace

from ..schemas.errors import WebglossError
from .drafts import Draft, Drafts, merge, tidy
from .headings import without_notation
from .identifiers import MINTED, concept_iri
from .taxonomy import Label

EVERY_CONCEPT = ""
"""The key of the draft that holds the labels which are switched off wherever they stand."""


def hand_on(drafts: Drafts) -> None:
    """Give each deprecated concept's labels and children to its successor, and drop it."""
    successors = {iri: draft.successor for iri, draft in drafts.items() if draft.successor}
    retired = {iri: drafts.pop(iri) for iri in successors}
    for iri, old in retired.items():
        for _ in retired:  # a successor may be deprecated in turn, even in a circle
            if successors[iri] not in retired:
                break
            successors[iri] = retired[successors[iri]].successor
        if (heir := drafts.get(successors[iri])) and heir.label:
            labels = tuple(filter(None, (old.label, *old.aliases)))
            tagged = tuple(Label(label.text, label.language) for label in old.tagged)
            merge(drafts, successors[iri], Draft(heir.label, labels, old.hidden, tagged=tagged, off=old.off))
    for draft in drafts.values() if successors else ():
        if not successors.keys().isdisjoint(draft.parents):
            draft.parents = tuple(filter(drafts.__contains__, (successors.get(iri, iri) for iri in draft.parents)))


def switch_off(drafts: Drafts, name: str, notices: list[str]) -> None:
    """Take out the labels in `off`. A concept's own label is still the one to show, so it stays, and stays in `off`."""
    everywhere = set(map(_key, drafts.pop(EVERY_CONCEPT, Draft()).off))
    unused, lacking = set(everywhere), set[str]()
    for draft in drafts.values():
        if not (draft.off or everywhere):
            continue
        texts, off = (draft.label, *draft.aliases, *draft.hidden), everywhere | set(map(_key, draft.off))
        found = off.intersection(map(_key, texts))
        lacking |= off - everywhere - found
        unused -= found
        if found or draft.off:
            _take_out(draft, found)
    if names := ", ".join(map(repr, sorted(unused | lacking))):
        notices.append(f"{name} has no label {names} where `off` names it. Check its spelling.")


def _take_out(draft: Draft, off: set[str]) -> None:
    draft.aliases = tuple(text for text in draft.aliases if _key(text) not in off)
    draft.hidden = tuple(text for text in draft.hidden if _key(text) not in off)
    draft.off = (draft.label,) if _key(draft.label) in off else ()
    draft.tagged = tuple(each for each in draft.tagged if _key(each.text) not in off or each.text == draft.label)


def keep_branches(drafts: Drafts, branches: Collection[str], name: str) -> None:
    """Keep what is under or in the named concepts and collections, and the user's own. Their ancestors are classes."""
    roots = [iri for branch in branches for iri in _called(drafts, branch, name)]
    children: dict[str, list[str]] = {}
    for iri, draft in drafts.items():
        for parent in draft.parents:
            children.setdefault(parent, []).append(iri)
    kept, pending = set(roots), list(roots)
    for iri in pending:
        members = [member for member in drafts[iri].members if member in drafts]
        below = members or children.get(iri, [])
        pending += [each for each in below if each not in kept and (not members or drafts[each].members)]
        kept.update(below)
    if not any(iri.startswith(MINTED) for iri in roots):
        kept.update(iri for iri in drafts if iri.startswith(MINTED))
    above = list(kept)
    for iri in above:
        for parent in drafts[iri].parents:
            if parent in drafts and parent not in kept:
                drafts[parent] = replace(drafts[parent], is_class=True)
                kept.add(parent)
                above.append(parent)
    for iri in [iri for iri, draft in drafts.items() if iri not in kept and not draft.members]:
        del drafts[iri]


def _called(drafts: Drafts, branch: str, name: str) -> list[str]:
    if (iri := concept_iri(branch)) in drafts:
        return [iri]
    labels: dict[str, list[str]] = {}
    for iri, draft in drafts.items():
        for text in {draft.label, *(label.text for label in draft.tagged if label.is_preferred)}:
            for key in {_key(text), _key(without_notation(text))}:
                labels.setdefault(key, []).append(iri)
    if found := labels.get(_key(branch)):
        return found
    nearest = "".join(f" The nearest is {each!r}." for each in get_close_matches(_key(branch), labels, 1))
    raise WebglossError(f"{name} has no concept or collection {branch!r}.{nearest} To keep all, give --branch ''.")


def _key(label: str) -> str:
    return tidy(label).casefold()
