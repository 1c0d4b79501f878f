"""A block's gist: its words, less the ages, counters and build numbers that move while the page says the same."""

import re
import zlib
from functools import lru_cache

GIST_BYTES = 4

_COUNT = r"\d[\d.,'\u202f]*(?: ?[km]\b)?\+?"
_UNIT = r"(?:sec|second|min|minute|h|hr|hour|day|week|wk|month|mo|year|yr|[smdwy])s?\b\.?"
_FOREIGN_SPAN = (
    r"(?:\d+|ein\w*|une?|una|uma?|een) (?:se[ck]|seg|min|stund|std|heure|h?or[ae]|uur|tag|jour|d[ií]a|giorn|dag|woche"
    r"|sema|settim|we+k|monat|mois|m[eê]s|maand|jahr|jaar|an|añ)\w*"
)
_AGE = (
    rf"(?:about |over |almost |less than )?(?:(?:\d+|an?|one|a few) ?{_UNIT},? (?:and )?){{1,3}}ago"
    rf"|just now|moments? ago|today|yesterday|gerade eben|heute|gestern|aujourd'hui|hier(?= à|$)|hoy|ayer|^\d+ ?[hdw]$"
    rf"|(?:vor|il y a|hace|há) {_FOREIGN_SPAN}|{_FOREIGN_SPAN} (?:fa|geleden|sedan)|\d+ \w+ (?:temu|назад)"
    r"|\d+ ?(?:秒|分钟?|時間|小时|日|天)前"
)
_COUNTED = (
    r"(?:page ?)?views|reads|hits|visits|visitors|likes|shares|comments|replies|posts|responses|followers|subscribers"
    r"|votes|downloads|reviews|ratings|watchers|aufrufe|besucher|kommentare|bewertungen|vues|commentaires|avis|visitas"
    r"|vistas|comentarios|reacties|commenti|visualizzazioni|просмотр\w*"
)
# A plan's allowance is a round number, and a counter seldom is.
_ALLOWANCE = r"(?:[\d,.]*00|\d+k)\+? (?:\w+ )?(?:visit|subscriber|download|response|page ?view|share|post)"
_COUNTER = (
    rf"(?<!up to )(?!{_ALLOWANCE}){_COUNT} ?\)? ?(?:(?:customer|user|total|verified|unique) )?"
    rf"(?:{_COUNTED})(?! ?/| per)|1 (?:view|like|share|comment|reply|vote|rating|kommentar)"
    rf"|{_COUNT} (?:\w+ )?online(?! \w)|(?:{_COUNTED}|online)(?: online| today| now)? ?[:(]? ?{_COUNT}"
    rf"|(?:viewed|read|visited|accessed|downloaded|shared) {_COUNT} times|visitor (?:number|no\.|#) ?{_COUNT}"
    rf"|{_COUNT} (?:people|others|users|customers) (?:are |have )?(?:view|look|watch|read|found this)\w*"
)
_MACHINE = (
    r"(?:build|rev|revision|commit|(?:request|session|trace|ray) id)[ :#]+[\w.+-]*\d[\w.+-]*|\d{15,}"
    r"|(?=[a-f\d]*[a-f])(?=[a-f]*\d)[a-f\d]{7,}(?:-[a-f\d]{4,})*|[a-f\d]{8}(?:-[a-f\d]{4,}){4}"
    r"|(?:generated|rendered|loaded|served|created) in [\d.,]+ ?\w+|\d+ queries"
    r"|(?:generated|rendered|cached|server time|current time)\W+(?:(?:on|at|is) )?[\w ,./-]{0,30}?\d?\d:\d\d[\d:]*"
)
_GLUED_AGE = rf"(?<=[a-z])\d+ {_UNIT} ago"  # to a name, where a style sheet sets the two apart
_MOVING = re.compile(rf"(?:(?<![\w€£$.,/])(?:{_AGE}|{_COUNTER}|{_MACHINE})|{_GLUED_AGE})(?!\w)", re.IGNORECASE)
_MAY_MOVE = re.compile(r"[0-9]|ago\b|t now|oday|terday|or ein|eute|[Hh]ier|ace un|[Hh]oy\b|estern|y a |yer\b")
_UNSEEN = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\xad"))
_SEPARATOR = re.compile(r"[,;] | [|·•] ")
_SENTENCE_END = re.compile(r"""[.!?。]["'”’)]*(?: |$)""")

_STORY_WORDS = 7
_LONGEST_LABEL = 200  # characters
_SHORTEST_LIST = 3


def gist(block: str) -> bytes:
    """A checksum that also ignores spacing, and the order of a list within one line."""
    words = block if block.isascii() and block.isprintable() else " ".join(block.translate(_UNSEEN).split())
    return _label_gist(words) if len(words) <= _LONGEST_LABEL else _checksum(words)


@lru_cache(maxsize=1 << 14)  # a site has the same menus on all its pages
def _label_gist(words: str) -> bytes:
    steady = _MOVING.sub("#", words) if _MAY_MOVE.search(words) else words
    if is_story(steady):
        return _checksum(words)
    items = _SEPARATOR.split(steady)
    return _checksum("".join(sorted(items)) if len(items) >= _SHORTEST_LIST else steady)


def _checksum(words: str) -> bytes:
    return zlib.crc32(words.replace(" ", "").encode(errors="replace")).to_bytes(GIST_BYTES)


def is_story(block: str) -> bool:
    """Whether the block is prose, in which every number counts."""
    return len(block) > _LONGEST_LABEL or (block.count(" ") >= _STORY_WORDS and bool(_SENTENCE_END.search(block)))
