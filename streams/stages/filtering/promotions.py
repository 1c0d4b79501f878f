"""Finds the advertisements, and the teasers for other pages, that stand in or beside a story."""

import re
from typing import NamedTuple

from ....document.outline import Outline, Passage
from .sections import name_of

_ADVERTISEMENT = re.compile(
    r"(?<![a-z\d])(?:ads?|adverts?|advertis\w+|adsbygoogle|ad(?:slot|unit|box)|sponsored|anzeige|werbung)(?![a-z\d])"
)
_TEASERS = re.compile(r"related|recommended|trending|most-?(?:read|popular)|more-?stories|read-?(?:next|also)")
_ADVERTISEMENT_LABEL = re.compile(
    r"(?:advertisement|sponsored(?: content)?|anzeige|werbung|publicité|publicidad|pubblicità|advertentie)\b", re.I
)
_TEASERS_LABEL = re.compile(
    r"(?:you (?:may|might) (?:also )?(?:like|enjoy)|related(?: (?:posts|articles|stories|news|products))?"
    r"|recommended(?: for you)?|most (?:read|popular)|trending(?: now)?|more stories|read (?:next|also)"
    r"|lesen sie auch|auch interessant|[àa] lire aussi|lire aussi|lee también|lees ook|leggi anche)\W*(?::|$)",
    re.IGNORECASE,
)
_LONGEST_ADVERTISEMENT = 300  # characters
_MOST_SHARE = 0.3  # of the kept text; more is what the page is for
_LINKED_SHARE = 0.5
_LINKED_SHARE_OF_A_STORY = 0.2


class _Size(NamedTuple):
    length: int
    linked: int

    @classmethod
    def of(cls, passages: list[Passage]) -> "_Size":
        return cls(sum(len(each.text) for each in passages), sum(each.linked for each in passages))


def promotions(outline: Outline, passages: list[Passage]) -> set[int]:
    """The nodes of those `passages` that lie in a small box which is named or labelled as one of the two.

    A page that lists other pages has none, for it is made of them.
    """
    totals = _Size.of(passages)
    if totals.linked > _LINKED_SHARE * totals.length:
        return set()
    labels = dict(label for passage in passages if (label := _label(passage, outline.parents)))
    # Such a box has a link or a label, which spares most elements a look.
    linked = (each.owner for each in passages if 2 * each.linked > len(each.text))
    kinds = dict[int, bool]()
    for number in outline.lineage([*labels, *linked]) - {0}:
        name = name_of(outline.elements[number]).lower()
        if _ADVERTISEMENT.search(name) or _TEASERS.search(name):
            kinds[number] = bool(_ADVERTISEMENT.search(name))
    boxes = {box: list[Passage]() for box in kinds | labels}
    for passage in passages if boxes else ():
        for box in boxes.keys() & outline.lineage([passage.owner]):
            boxes[box].append(passage)
    found = {
        passage.node
        for box, is_advertisement in (labels | kinds).items()
        if (size := _Size.of(boxes[box])).length < _MOST_SHARE * totals.length
        and (size.length < _LONGEST_ADVERTISEMENT if is_advertisement else size.linked > _LINKED_SHARE * size.length)
        for passage in boxes[box]
    }
    rest = _Size.of([passage for passage in passages if passage.node not in found])
    return found if rest.linked < _LINKED_SHARE_OF_A_STORY * rest.length else set()


def _label(passage: Passage, parents: list[int]) -> tuple[int, bool] | None:
    """The box that the passage announces, and whether that is an advertisement."""
    if _TEASERS_LABEL.match(passage.text):
        return passage.owner if passage.linked else parents[passage.owner], False
    if not (label := _ADVERTISEMENT_LABEL.match(passage.text)):
        return None
    if label.end() == len(passage.text):
        return parents[passage.owner], True
    return (passage.owner, True) if 2 * passage.linked > len(passage.text) else None
