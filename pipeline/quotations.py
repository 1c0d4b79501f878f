"""What judgments, and the models that have learned from them, hold of pages that are to be erased."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec import structs

from ..schemas.linking import Judgment
from ..schemas.models import digest
from ..streams.models.judgments import stored_judgments
from ..streams.models.registry import Registry, read_part
from ..streams.stages.tagging.context import words_of
from ..streams.stages.tagging.learning.learned import Learned
from ..streams.storage.erasures import Erased
from ..streams.storage.log import Log

_NOT_LETTERS = re.compile(r"[\W_]+")


@dataclass
class Quotations:
    """The `judgments` that quote the pages, and for each part of a model that does, its content without them."""

    judgments: set[Judgment] = field(default_factory=set)
    parts: dict[str, bytes] = field(default_factory=dict)


def quotation_id(judgment: Judgment) -> str:
    """What an erasure knows a quotation by, without holding it."""
    return digest(_quotation(judgment).encode())[:16]


def find_quotations(log: Log, texts: Iterable[tuple[str, bool]]) -> Quotations:
    """Go through the texts of all pages, each with whether it is to be erased.

    A judgment names no page, so it is found by its words. A model also loses the words that no other page has.
    """
    erased, models = Erased.read(log), Registry.read(log).models.values()
    parts = {erased.stand_in(event.spec.learned) for event in models if event.spec.learned}
    learned = {part: Learned.from_bytes(content) for part in parts if (content := read_part(log, part))}
    judgments = {*stored_judgments(log), *(judgment for each in learned.values() for judgment in each.judgments)}
    sought = {each: _quotation(each) for each in judgments if _letters(each.before + each.after)}
    found, going, staying = Quotations(), set[str](), set[str]()
    lexicon = {
        word for each in learned.values() for nodes in each.vectors.values() for v in nodes.values() for word in v
    }
    for text, is_erased in texts if sought or lexicon else ():
        if lexicon:
            (going if is_erased else staying).update(lexicon.intersection(words_of(text.lower())))
        if is_erased:
            letters = _letters(text)
            found.judgments.update(judgment for judgment, quotation in sought.items() if quotation in letters)
    for part, whole in learned.items():
        if (rest := _without(whole, found.judgments, going - staying)) != whole:
            found.parts[part] = rest.to_bytes()
    return found


def _without(learned: Learned, judgments: set[Judgment], words: set[str]) -> Learned:
    vectors = {
        weighting: {node: {w: x for w, x in vector.items() if w not in words} for node, vector in nodes.items()}
        for weighting, nodes in learned.vectors.items()
    }
    kept = [judgment for judgment in learned.judgments if judgment not in judgments]
    return structs.replace(learned, vectors=vectors, judgments=kept)


def _quotation(judgment: Judgment) -> str:
    return _letters(judgment.before + judgment.label + judgment.after)


def _letters(text: str) -> str:
    """The text less case, spacing and punctuation, which a quotation that was typed or imported may have changed."""
    return _NOT_LETTERS.sub("", text.casefold())
