"""Asking the user about a workspace's spots, and taking the answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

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
from .learning import add_judgments, judgments, withdraw_judgments
from .workspace import Workspace

_PAGES_AT_ONCE = 500
_QUESTIONS_AT_ONCE = 50
# One call reads no more than this many batches of pages, so that a browser is never kept waiting for minutes.
_MOST_BATCHES = 4


@dataclass(frozen=True)
class NoQuestion:
    """Why there is nothing to ask: of the view's `pages`, `unread` have not been looked at, and some were `passed`."""

    pages: int
    unread: int
    passed: int


@dataclass(frozen=True)
class Answered:
    """An answer, with the judgment that it replaced, so that it can be undone. A pass has no `judgment`."""

    question: Question
    judgment: Judgment | None
    replaced: Judgment | None


class QuestionQueue:
    """The questions that wait under one model, about one concept or about all. It follows the workspace."""

    def __init__(self, workspace: Workspace, tagger: Tagger, concept: str | None, passed: set[Judgment]) -> None:
        """`passed` has the questions to leave out, as `Question.answer(False)`. The caller may change it."""
        self._workspace, self._tagger, self._concept, self._passed = workspace, tagger, concept, passed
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
            self._waiting = questions(self._tagger, pages, settled, _QUESTIONS_AT_ONCE, self._concept)
            if self._waiting:
                return self._waiting[0]
            self._spent.update(entry.position for entry in batch)
        passed = sum(self._concept in (None, each.iri) for each in self._passed)
        return NoQuestion(len(entries), sum(1 for _ in unread), passed)

    def _entries(self) -> list[Entry]:
        """The view's pages, those that mention the concept first.

        A hash of the URL fixes the order, and mixes sites.
        """
        archive = self._workspace.archive
        first = set(urls_mentioning(archive, self._concept)) if self._concept else set()
        return sorted(archive.entries(), key=lambda entry: (entry.url not in first, digest(entry.url.encode())))

    def _is_current(self, question: Question) -> bool:
        page = question.place and self._workspace.archive.current(question.place.url)
        return bool(page and question.place and page.fetched_at == question.place.fetched_at)


def page_at(workspace: Workspace, place: Place) -> Annotation | None:
    """The record in which a question's spot stands. None once `prune` has erased it."""
    page = workspace.log.record(ANNOTATIONS, Version.of(place.url, place.fetched_at), place.model)
    if page and not 0 <= place.start < place.end <= len(page.text):
        raise WebglossError(f"{place.url} has no text from {place.start} to {place.end}: load the page again")
    return page


def answer(workspace: Workspace, question: Question, correct: bool) -> Answered:
    answered = Answered(question, question.answer(correct), judgment_of(judgments(workspace), question))
    add_judgments(workspace, [question.answer(correct)])
    return answered


def undo(workspace: Workspace, answered: Answered) -> None:
    withdraw_judgments(workspace, filter(None, [answered.judgment]))
    add_judgments(workspace, filter(None, [answered.replaced]))


def judgment_of(known: Iterable[Judgment], question: Question) -> Judgment | None:
    """The judgment that settles the question, if there is one."""
    return Verdicts(known).find(question.iri, question.before, question.label, question.after)
