"""Which differences between two versions of a page are news.

What is new is decided from all that both pages show. The filter only says which of that matters.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice, pairwise

from ...document.gist import GIST_BYTES, gist, is_story
from ...document.offers import PRICE
from ...document.selection import unignored
from ...schemas.linking import Mention
from ...schemas.records import Annotation
from ...taxonomy.words import usage
from .passages import Excerpt, Gist, Passage, blocks_of, changed_passages, compared
from .tagging.spotting.headlines import body_of

_NUMBER = re.compile(r"\d+")
_TIME_OF_DAY = re.compile(r"\d?\d(?::\d\d)+")
_LONGER_WORD = re.compile(r"[^\W\d]{3,}")
_MOVES_TO_LEARN = 3
_MOST_RESTLESS_SHARE = 0.25  # of the text; more is what the page is for
_REPLACED_SHARE = 0.5
_LONGEST_LABEL = 80  # characters
_VALUE_LETTERS = 8


def news_between(old: Annotation, new: Annotation, earlier: Iterable[Annotation] = ()) -> list[Passage]:
    """The passages that are news. `earlier` has the versions before `old`, the latest first, and is seldom read."""
    passages = _passages(old, new)
    if selector_of(old) != selector_of(new):
        return list(filter(_is_rewording, passages))
    if selector_of(new):
        return passages
    passages = [passage for passage in passages if not _is_todays_date(passage, old, new)]
    restless = _restless(passages, new, old, earlier)
    return [passage for passage in passages if passage not in restless]


def selector_of(page: Annotation) -> str | None:
    return page.rest.select if page.rest else None


def gist_for(old: Annotation, new: Annotation) -> Gist:
    """What counts of a block: nothing that the user ignores and, in a part that they have selected, all else."""
    patterns = new.rest.ignore if new.rest else ()
    if selector_of(new) and selector_of(old) == selector_of(new):
        return lambda block: "".join(unignored(block, patterns).split()).encode(errors="replace")
    return (lambda block: gist(unignored(block, patterns))) if patterns else gist


def mentions_among(page: Annotation, blocks: Iterable[Excerpt | None]) -> tuple[Mention, ...]:
    """The mentions that overlap the changed words of `blocks`."""
    spans = ((each.start, mark) for each in blocks if each and each.start is not None for mark in each.marks)
    changed = {offset for start, (first, last) in spans for offset in range(start + first, start + last)}
    return tuple(each for each in page.mentions if not changed.isdisjoint(range(each.start, each.end)))


def _passages(old: Annotation, new: Annotation) -> list[Passage]:
    has_notes = bool(old.rest and new.rest)
    were, are = (blocks_of(body_of(each), each.rest.notes if has_notes and each.rest else ()) for each in (old, new))
    gist_of = gist_for(old, new)
    if new.rest and new.rest.ignore:
        were, are = ([block for block in blocks if unignored(block.text, new.rest.ignore)] for blocks in (were, are))
    had, has = ([gist_of(block.text) for block in blocks] for blocks in (were, are))
    went, came = Counter(had) - Counter(has), Counter(has) - Counter(had)
    showed, shows = Counter(had) + _others(old, has_notes), Counter(has) + _others(new, has_notes)
    went, came = went & (showed - shows), came & (shows - showed)
    if new.rest and not old.rest:
        # Nothing says what the old page showed besides its text, and a newer filter keeps more of the short lines.
        came -= Counter(gist(each.text) for each in are if not went and len(each.text) < _LONGEST_LABEL)
    if went or came:
        return changed_passages(were, are, went, came, gist_of)
    return [compared(were[n], are[n]) for n in _swapped_values(are, had, has)]


def _is_rewording(passage: Passage) -> bool:
    """Whether the page has changed a block, and not just the selector which blocks, or how much of one, we keep."""
    if not (passage.before and passage.after):
        return False
    before, after = passage.before.text, passage.after.text
    were, are = (set(_NUMBER.sub("0", text).split()) for text in (before, after))
    return before not in after and after not in before and not were.isdisjoint(are)


def _others(page: Annotation, has_notes: bool) -> Counter[bytes]:
    """The gists of the blocks that the page shows and that are not being compared."""
    gists, notes = (page.rest.gists, page.rest.notes) if page.rest else (b"", ())
    others = Counter(gists[start : start + GIST_BYTES] for start in range(0, len(gists), GIST_BYTES))
    return others if has_notes else others + Counter(map(gist, notes))


def _swapped_values(blocks: list[Excerpt], had: list[bytes], has: list[bytes]) -> list[int]:
    """The places of a table's values, if those alone have moved: they now stand beside other names."""
    counts = Counter(has)
    if counts != Counter(had):
        return []
    moved = [n for n in range(len(has)) if had[n] != has[n]]

    def is_value(n: int) -> bool:
        text = blocks[n].text
        return sum(map(str.isalpha, text)) <= _VALUE_LETTERS and (counts[has[n]] > 1 or bool(_NUMBER.search(text)))

    return moved if all(map(is_value, moved)) else []


def _is_todays_date(passage: Passage, old: Annotation, new: Annotation) -> bool:
    """Whether a short block has the day of its fetch on both pages, in some time zone, and nothing else has changed."""

    def is_dated(block: Excerpt | None, page: Annotation) -> bool:
        if block is None or len(block.text) > _LONGEST_LABEL:
            return False
        changed = _TIME_OF_DAY.sub("", " ".join(_changed_words(block)))
        numbers, moved = ({*map(int, _NUMBER.findall(text))} for text in (block.text, changed))
        days = (page.fetched_at + timedelta(hours=hours) for hours in (-12, 12))
        is_today = any({day.day, day.year} <= numbers and moved <= {day.day, day.month, day.year} for day in days)
        return is_today and all(usage(word).is_date for word in _LONGER_WORD.findall(changed))

    return is_dated(passage.before, old) and is_dated(passage.after, new)


def _restless(
    passages: list[Passage], new: Annotation, old: Annotation, earlier: Iterable[Annotation]
) -> list[Passage]:
    """The passages at places that moved at each of the visits before, unless they name an entity for the first time."""
    places = {each.before.text: each for each in passages if each.before and _may_be_restless(each)}
    if not places or sum(map(len, places)) > _MOST_RESTLESS_SHARE * len(old.text):
        return []
    versions = [new, old, *islice(earlier, _MOVES_TO_LEARN)]
    if len(versions) < _MOVES_TO_LEARN + 2 or any(
        not each.rest or each.rest.after_quiet_visit for each in versions[:-1]
    ):
        return []
    for later, sooner in pairwise(versions[1:]):
        moves = ((each.before, each.after) for each in _passages(sooner, later))
        places = {was.text: places[now.text] for was, now in moves if was and now and now.text in places}
    known = {mention.iri for page in versions[1:] for mention in page.mentions}
    return [each for each in places.values() if all(m.iri in known for m in mentions_among(new, [each.after]))]


def _may_be_restless(passage: Passage) -> bool:
    """A price never is, and neither is a detail within a sentence."""
    if not (block := passage.after) or PRICE.search(block.text):
        return False
    return not is_story(block.text) or sum(map(len, _changed_words(block))) > _REPLACED_SHARE * len(block.text)


def _changed_words(block: Excerpt) -> Iterator[str]:
    return (word for start, end in block.marks for word in block.text[start:end].split())
