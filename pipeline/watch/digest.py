"""Changes as a person reads them: grouped by the name that each is about, with the copies of a story folded."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache
from heapq import nlargest
from itertools import islice
from typing import TYPE_CHECKING

from ...document.quoting import sentence
from ...miners.mirrors import find_mirrors
from ...schemas.linking import Mention
from ...schemas.records import Annotation
from ...schemas.timestamps import now, to_micros
from ...schemas.topics import ERASURES, PAGES
from ...sinks.view.archive import Archive
from ...sinks.view.changes import VersionPair, WebChange
from ...streams.stages.passages import Passage
from ...streams.stages.tagging.rules import Rules
from ..changes import ChangeFilter, changes
from ..workspace import Workspace

if TYPE_CHECKING:
    from ...sinks.search.reading import Reading

_RECENT = timedelta(days=7)
_MOST_IN_OVERVIEW = 150
_MOST_COMPARED = 1000
_SHORTEST_SENTENCE = 30


@dataclass
class Story:
    """A change. `names` are the IRIs of those that it concerns, the main one first, and `sentence` has that one."""

    change: WebChange
    names: list[str]
    sentence: str | None
    passages: list[Passage]
    copies: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Group:
    """The stories about one name or, where `iri` is None, about none."""

    iri: str | None
    label: str
    stories: list[Story]


def latest_news(workspace: Workspace) -> list[Group]:
    """The last week's stories, the newest first within each name. It looks at a bounded number of changes."""
    log = workspace.log
    state = log.last_position(), log.count(PAGES), log.end(ERASURES), workspace.archive.model, now().date()
    return _latest_news(workspace, state)


@lru_cache(1)
def _latest_news(workspace: Workspace, state: object) -> list[Group]:
    archive = workspace.archive
    with closing(changes(workspace, ChangeFilter(now() - _RECENT), newest_first=True)) as pairs:
        stories = stories_of(archive, islice(pairs, _MOST_IN_OVERVIEW), None)
    stories = sorted(folded(archive, stories, None, look_back=False), key=lambda story: story.change.at, reverse=True)
    return grouped(archive, stories)


def stories_of(archive: Archive, pairs: Iterable[VersionPair], search: "Reading | None") -> list[Story]:
    rules, model = Rules(archive.taxonomy(), ()), archive.model
    return [_story(pair.change(), list(pair.records(model)), rules.owners(pair.version.url), search) for pair in pairs]


def folded(archive: Archive, stories: Sequence[Story], search: "Reading | None", *, look_back: bool) -> list[Story]:
    """The stories less their copies. With `look_back`, also less those that copy a page of the days before."""
    urls, since = {story.change.url for story in stories}, to_micros(now() - _RECENT)
    recent = (page for page in archive.entries() if page.url in urls or (look_back and page.fetched_at >= since))
    pages = nlargest(len(urls) + _MOST_COMPARED, recent, key=lambda page: page.fetched_at) if urls else []
    masters = {mirror.url: mirror.master for mirror in find_mirrors(archive, among=pages)}
    earlier = (archive.current(url) for url in {*masters, *masters.values()} - urls)
    told = {masters.get(page.url, page.url) for page in earlier if page and (not search or search.matches(page))}
    kept = dict[object, Story]()
    for story in sorted(stories, key=lambda story: story.change.url in masters):
        change, family = story.change, masters.get(story.change.url, story.change.url)
        words = tuple(side and side.text for each in change.passages for side in (each.before, each.after))
        first = kept.setdefault((family, change.change, words), story)
        if change.url not in (first.change.url, *first.copies):
            first.copies.append(change.url)
        elif first is not story:
            kept[len(kept)] = story  # a page can change back and forth
    return [s for s in kept.values() if s.change.change != "new" or masters.get(s.change.url, s.change.url) not in told]


def grouped(archive: Archive, stories: Iterable[Story]) -> list[Group]:
    """The name with the most stories comes first."""
    taxonomy, groups = archive.taxonomy(), dict[str | None, list[Story]]()
    for story in stories:
        groups.setdefault(next(iter(story.names), None), []).append(story)
    found = (Group(iri, taxonomy.label(iri) if iri else "Other pages", each) for iri, each in groups.items())
    return sorted(found, key=lambda group: (group.iri is None, -len(group.stories), group.label))


def _story(change: WebChange, records: list[Annotation], owners: set[str], search: "Reading | None") -> Story:
    """`records` are the page as it is and as it was, as far as there are such."""

    def names_in(passage: Passage) -> list[str]:
        return [
            mention.iri
            for block, page in zip((passage.after, passage.before), records, strict=False)
            for mention in page.mentions
            if block and block.start is not None and 0 <= mention.start - block.start < len(block.text)
        ]

    mentions = Counter(mention.iri for page in records for mention in page.mentions)
    subjects = {subject.iri: subject.score for page in records[:1] for subject in page.subjects}
    touched = {iri for passage in change.passages for iri in names_in(passage)}
    names = sorted({*mentions, *owners}, key=lambda iri: (-subjects.get(iri, 0), -mentions[iri], iri))
    names = [iri for iri in names if search and iri in search.sought] or names
    names.sort(key=lambda iri: (iri not in touched, iri not in owners))
    if change.change == "changed":
        names = [iri for iri in names if iri in touched] or names[:1]
    quoted = [each for each in (records[0].mentions if names and records else ()) if each.iri == names[0]]
    words = None if change.passages or not quoted else _sentence(records[0], quoted)
    passages = sorted(change.passages, key=lambda passage: not set(names_in(passage)).intersection(names))
    return Story(change, names, words or change.opening, passages)


def _sentence(page: Annotation, mentions: list[Mention]) -> str | None:
    """The first with one of the mentions that is no headline and, if possible, more than a caption."""
    found = [
        words for each in mentions if (words := sentence(page.text, each.start, each.end)) not in (page.title or "")
    ]
    return next((words for words in found if len(words) >= _SHORTEST_SENTENCE), next(iter(found), None))
