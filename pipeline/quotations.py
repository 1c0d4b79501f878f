"""What judgments, and the models that have learned from them, hold of pages that are to be erased."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from msgspec import structs

from ..schemas.changes import Erasure
from ..schemas.linking import Judgment
from ..schemas.models import digest
from ..schemas.topics import ANNOTATIONS
from ..streams.models.judgments import stored_judgments
from ..streams.models.registry import Registry, read_part
from ..streams.stages.tagging.context import words_of
from ..streams.stages.tagging.learning.learned import Learned
from ..streams.storage.erasures import Erased
from ..streams.storage.log import Log
from ..streams.storage.storage import Storage
from ..taxonomy.words import skeleton

_DROPPED = "traces-of-dropped-versions"


@dataclass
class Quotations:
    """The `judgments` that quote the pages, and for each part of a model that does, its content without them.

    `traces` has, by URL, the ids of those quotations and the models' words that no other page has.
    """

    judgments: set[Judgment] = field(default_factory=set)
    parts: dict[str, bytes] = field(default_factory=dict)
    traces: dict[str, set[str]] = field(default_factory=dict)

    def noted_in(self, erasure: Erasure) -> Erasure:
        parts = {part: digest(content) for part, content in self.parts.items()}
        return structs.replace(erasure, quotations=tuple(sorted(map(quotation_id, self.judgments))), parts=parts)


def quotation_id(judgment: Judgment) -> str:
    """What an erasure knows a quotation by, without holding it."""
    return digest(_quotation(judgment).encode())[:16]


def find_quotations(log: Log, texts: Iterable[tuple[str, str, bool]], dropped: Collection[str] = ()) -> Quotations:
    """Go through the texts of all pages, each with its URL and whether it is to go. `dropped` are earlier traces.

    A judgment names no page, so it is found by its words. A model also loses the words that no other page has.
    """
    erased, models = Erased.read(log), Registry.read(log).models.values()
    parts = {erased.stand_in(event.spec.learned) for event in models if event.spec.learned}
    learned = {part: Learned.from_bytes(content) for part in parts if (content := read_part(log, part))}
    judgments = {*stored_judgments(log), *(judgment for each in learned.values() for judgment in each.judgments)}
    sought = {each: _quotation(each) for each in judgments if skeleton(each.before + each.after)}
    traces, staying = dict[str, set[str]](), set[str]()
    lexicon = {
        word for each in learned.values() for nodes in each.vectors.values() for v in nodes.values() for word in v
    }
    for url, text, is_going in texts if sought or lexicon else ():
        words = lexicon.intersection(words_of(text.lower())) if lexicon else set[str]()
        if is_going:
            letters = skeleton(text)
            quoted = (quotation_id(judgment) for judgment, quotation in sought.items() if quotation in letters)
            traces.setdefault(url, set()).update(words, quoted)
        else:
            staying |= words
    going = set(dropped).union(*traces.values()) - staying
    found = Quotations({each for each in sought if quotation_id(each) in going})
    found.traces = {url: left for url, each in traces.items() if (left := each & going)}
    for part, whole in learned.items():
        if (rest := _without(whole, found.judgments, going)) != whole:
            found.parts[part] = rest.to_bytes()
    return found


def keep_traces(storage: Storage, positions: Collection[int]) -> None:
    """Note what quotes the records that are about to be dropped, for the day on which their pages are erased."""
    log, kept = storage.log, _kept_traces(storage)
    stored = log.between(ANNOTATIONS, 0, log.end(ANNOTATIONS))
    texts = ((each.key or "", log.decode(ANNOTATIONS, each.value).text, each.position in positions) for each in stored)
    for url, traces in find_quotations(log, texts).traces.items():
        kept.setdefault(url, set()).update(traces)
    storage.settings.set(_DROPPED, kept)


def dropped_traces(storage: Storage, erased: Erased) -> set[str]:
    return {trace for url, traces in _kept_traces(storage).items() if erased.standing(url) for trace in traces}


def forget_traces(storage: Storage, erased: Erased) -> None:
    storage.settings.set(
        _DROPPED, {url: each for url, each in _kept_traces(storage).items() if not erased.time_of(url)}
    )


def _kept_traces(storage: Storage) -> dict[str, set[str]]:
    return storage.settings.get(_DROPPED, dict[str, set[str]]) or {}


def _without(learned: Learned, judgments: set[Judgment], words: set[str]) -> Learned:
    vectors = {
        weighting: {node: {w: x for w, x in vector.items() if w not in words} for node, vector in nodes.items()}
        for weighting, nodes in learned.vectors.items()
    }
    kept = [judgment for judgment in learned.judgments if judgment not in judgments]
    return structs.replace(learned, vectors=vectors, judgments=kept)


def _quotation(judgment: Judgment) -> str:
    """Less case, spacing and punctuation, which a quotation that was typed or imported may have changed."""
    return skeleton(judgment.before + judgment.label + judgment.after)
