"""Asking the user about a workspace's spots, and taking the answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from msgspec import structs

from ..schemas.errors import WebglossError
from ..schemas.linking import Judgment
from ..schemas.models import digest
from ..schemas.records import Annotation
from ..schemas.topics import ANNOTATIONS
from ..sinks.view.archive import Entry
from ..sinks.view.lookups import urls_mentioning
from ..streams.stages.tagging.context import Verdicts
from ..streams.stages.tagging.learning.questions import Place, Question, questions
from ..streams.stages.tagging.tagger import Tagger
from ..streams.storage.log import Version
from ..taxonomy.taxonomy import Taxonomy
from .learning import add_judgments, judgments, withdraw_judgments
from .workspace import Workspace

_PAGES_AT_ONCE = 500
_QUESTIONS_AT_ONCE = 50
# One call reads no more than this many batches of pages, so that a browser is never kept waiting for minutes.
_MOST_BATCHES = 4


@dataclass(frozen=True)
class NoQuestion:
    """Why there is nothing to ask: of the view's `pages`, `unread` have not been looked at.

    Some spots were `passed`, and some `answered`.
    """

    pages: int
    unread: int
    passed: int
    answered: int = 0


@dataclass(frozen=True)
class Answered:
    """An answer, with the judgment that it replaced, so that it can be undone. A pass has no `judgment`."""

    question: Question
    judgment: Judgment | None
    replaced: Judgment | None
    namesakes: tuple["Answered", ...] = ()


class QuestionQueue:
    """The questions that wait under one model, about a concept, a class or all. It follows the workspace."""

    def __init__(self, workspace: Workspace, tagger: Tagger, concept: str | None, passed: set[Judgment]) -> None:
        """`passed` has the questions to leave out, as `Question.answer(False)`. The caller may change it."""
        self._workspace, self._tagger, self._passed = workspace, tagger, passed
        self._concepts = _asked_about(tagger.taxonomy, concept) if concept else frozenset[str]()
        self._waiting: list[Question] = []
        self._settled: set[Judgment] = set()
        self._spent: set[int] = set()
        """The positions of the records that have nothing more to ask about."""

    def next(self) -> Question | NoQuestion:
        """The question to ask, which stays the same until it is answered or passed, or why there is none."""
        settled = [*judgments(self._workspace), *self._passed]
        if not self._settled.issubset(settled):
            self._waiting, self._spent = [], set()
        self._settled, verdicts = set(settled), Verdicts(settled)
        while self._waiting:
            question = self._waiting[0]
            is_open = verdicts.of(question.iri, question.before, question.label, question.after) is None
            if is_open and self._is_current(question):
                return question
            del self._waiting[0]
        entries = self._entries()
        unread = (entry for entry in entries if entry.position not in self._spent)
        for _ in range(_MOST_BATCHES):
            batch = list(islice(unread, _PAGES_AT_ONCE))
            pages = filter(None, (self._workspace.archive.current(entry.url) for entry in batch))
            self._waiting = questions(self._tagger, pages, settled, _QUESTIONS_AT_ONCE, self._concepts)
            if self._waiting:
                return self._waiting[0]
            self._spent.update(entry.position for entry in batch)
        is_passed = [each in self._passed for each in settled if not self._concepts or each.iri in self._concepts]
        return NoQuestion(len(entries), sum(1 for _ in unread), sum(is_passed), is_passed.count(False))

    def _entries(self) -> list[Entry]:
        """The view's pages, those that mention the concept first.

        A hash of the URL fixes the order, and mixes sites.
        """
        archive = self._workspace.archive
        first = {url for iri in self._concepts for url in urls_mentioning(archive, iri)}
        return sorted(archive.entries(), key=lambda entry: (entry.url not in first, digest(entry.url.encode())))

    def _is_current(self, question: Question) -> bool:
        page = question.place and self._workspace.archive.current(question.place.url)
        return bool(page and question.place and page.fetched_at == question.place.fetched_at)


def _asked_about(taxonomy: Taxonomy, iri: str) -> frozenset[str]:
    """The concept, with all under it if it is a class, which has no spots of its own."""
    is_class = iri in taxonomy.concepts and taxonomy.concepts[iri].is_class
    return frozenset([iri, *(each for each in taxonomy.concepts if is_class and iri in taxonomy.ancestors(each))])


def namesakes_at(tagger: Tagger, page: Annotation, place: Place) -> list[str]:
    """The other concepts that the spot may name, to one of which a mention moves if only its own is ruled out."""
    spots = (
        spot for spot in tagger.spot(page.text, lang=page.lang) if (spot.start, spot.end) == (place.start, place.end)
    )
    return [iri for spot in spots for iri in spot.candidates if iri != place.iri]


def page_at(workspace: Workspace, place: Place) -> Annotation | None:
    """The record in which a question's spot stands. None once `prune` has erased it."""
    page = workspace.log.record(ANNOTATIONS, Version.of(place.url, place.fetched_at), place.model)
    if page and not 0 <= place.start < place.end <= len(page.text):
        raise WebglossError(f"{place.url} has no text from {place.start} to {place.end}: load the page again")
    return page


def answer(workspace: Workspace, question: Question, correct: bool, namesakes: Iterable[str] = ()) -> Answered:
    """Store an answer, and a no for each of the `namesakes` at the same spot."""
    replaced = judgment_of(judgments(workspace), question)
    others = tuple(answer(workspace, structs.replace(question, iri=iri), False) for iri in namesakes)
    add_judgments(workspace, [question.answer(correct)])
    return Answered(question, question.answer(correct), replaced, others)


def undo(workspace: Workspace, answered: Answered) -> None:
    for each in (answered, *answered.namesakes):
        withdraw_judgments(workspace, filter(None, [each.judgment]))
        add_judgments(workspace, filter(None, [each.replaced]))


def judgment_of(known: Iterable[Judgment], question: Question) -> Judgment | None:
    """The judgment that settles the question, if there is one."""
    return Verdicts(known).find(question.iri, question.before, question.label, question.after)
