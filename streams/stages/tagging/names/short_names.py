"""Surnames, first words and acronyms that stand for a name that the page gives in full."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from ahocorasick_rs import AhoCorasick, MatchKind
from msgspec.structs import replace

from .....schemas.linking import Spot
from .....taxonomy.words import GIVEN_NAME, PLACE, usage
from ..form_signals import Sense
from ..spotting.forms import initials, surname

_DEFINED = re.compile(r" \([\"“]?([A-Z][A-Za-z&]{0,6}[A-Z])s?[\"”]?\)")
_CONTEXT_CHARS = 60


def short_forms(text: str, spot: Spot, sense: Sense) -> list[str]:
    name = text[spot.start : spot.end]
    words = name.split()
    if len(words) < 2 or sense.is_term:
        return []
    forms = []
    if (defined := _DEFINED.match(text, spot.end)) and defined[1][0] == name[0].upper():
        forms.append(defined[1])
    first = usage(words[0])
    if sense.kind == "person" or (not sense.concept.parents and first.flags & GIVEN_NAME and first.ordinary < 0.5):
        return [*forms, *filter(None, [surname(name)]), *(words[:1] if first.flags & GIVEN_NAME else [])]
    if len(acronym := initials(name)) >= 3:
        forms.append(acronym)
    if sense.kind == "team" and words[-1].endswith("s") and words[-1].istitle():
        forms.append(words[-1])
    is_distinctive = first.ordinary < 0.3 and first.zipf < 3.75 and not first.flags & (PLACE | GIVEN_NAME)
    if (
        sense.kind in ("team", "other")
        and is_distinctive
        and len(words[0]) > 3
        and words[0].istitle()
        and words[0].isalpha()
    ):
        forms.append(words[0])
    return forms


def short_name_spots(text: str, spots: Sequence[Spot], meanings: dict[str, set[str]]) -> Iterator[Spot]:
    """A spot for each short form in the text: a new one, or the one that is there with the form's meanings added."""
    if not meanings:
        return
    forms = sorted(meanings)
    ends = [spot.end for spot in spots]
    searchable = text.encode(errors="replace").decode()
    for index, start, end in AhoCorasick(forms, MatchKind.LeftmostLongest).find_matches_as_indexes(searchable):
        iris, following = meanings[forms[index]], bisect_right(ends, start)
        if following < len(spots) and (spot := spots[following]).start < end:
            if (spot.start, spot.end) == (start, end):
                yield replace(spot, candidates=tuple(sorted({*spot.candidates, *iris})))
        elif not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum():
            low, high = max(start - _CONTEXT_CHARS, 0), min(end + _CONTEXT_CHARS, len(text))
            yield Spot(start, end, low, high, tuple(sorted(iris)))
