"""Page furniture: invitations to follow or share, and running heads. A name in them is not what the page says."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from ahocorasick_rs import AhoCorasick

_NAME = r"(?:[A-Z][\w+]*(?: [A-Z]\w*)?(?: ?\([^()\n]{1,30}\))?|@[\w.]+)"
_NAMES = rf"{_NAME}(?:(?:,? (?:and|or|und|oder|et|ou|y|e|o|en|of|och|&)(?: on)? |[ ,|/·•]{{1,4}}){_NAME}){{0,11}}"
# Under a heading such as "Share this:", each name may have a line.
_NAMES_BELOW = rf"[:!]?(?:\n{_NAME}(?:: ?\S+)?(?=\n|\Z)){{1,12}}"
_US = r"(?:us|me|him|her|them|along)(?: (?:also|too|here|over|out|up))?"
_SHARED = r"(?: this| it)?(?: the| our)?(?: article| page| post| story| recipe| link)?"
_OPENING = r"(?:(?<![^\n])|(?<=[.!?|·•*] )|(?<=[Pp]lease ))"
# Each ends where the names begin.
_INVITATIONS = (
    rf"[Ff]ollow(?:ing)? (?:{_US}|@[\w.]+)(?: on social(?: media)?| on| via|)",
    rf"(?:[Ff]ind|[Ll]ike|[Jj]oin|[Aa]dd|[Vv]isit|[Cc]heck|[Mm]essage|[Tt]ag|[Cc]onnect with|[Ww]atch) {_US} [Oo]n",
    r"(?:FOLLOW|FIND|LIKE|JOIN|Follow|Find|Like|Join) (?:US|Us|Me)(?: ON| On| on)?",
    rf"{_OPENING}(?:Follow(?! up)|Connect with|Subscribe to|Subscribe)(?: [\w&.'’-]+){{0,4}}? on",
    rf"(?:{_OPENING}(?:share|Pin|Send)|Share|SHARE|Click to share){_SHARED} (?i:on|to|via)",
    rf"{_OPENING}(?:Share{_SHARED}|Stay [Cc]onnected|Teilen|Partager|Compartir|Condividi|Delen|Dela)(?=:|\n| [|·•])",
    r"(?:[Ff]olgen Sie|[Ff]olget?|[Ff]olgt|[Bb]esuchen Sie) (?:uns|mir)(?: auch)? (?:auf|bei)",
    r"(?:[Ss]uivez|[Rr]etrouvez|[Rr]ejoignez)-(?:nous|moi) sur",
    r"(?:[Ss]íguenos|[Ss]ígueme) en|[Ss]eguici su|[Ss]iga-nos n[oa]|[Vv]olg (?:ons|mij) op|[Ff]ölj oss på",
    rf"{_OPENING}(?:Teilen auf|Partager sur|Compartir en|Condividi su|Compartilhar n[oa]|Del?en op|Deel op|Dela på)",
)
_NETWORKS = "Facebook|Instagram|Twitter|X|LinkedIn|YouTube|TikTok|Pinterest|Reddit|WhatsApp|Telegram|Bluesky|Mastodon"
_BUTTON = rf"(?:{_NETWORKS}|Threads|Tumblr|Discord|Twitch|Snapchat|Flipboard|Xing|E-?mail|Print|Copy [Ll]ink|RSS)\b"
# The group that takes part holds the names.
_PATTERN = re.compile(
    rf"\b(?:(?:{'|'.join(_INVITATIONS)})(?:[ :|·•]{{1,3}}({_NAMES})|({_NAMES_BELOW}))"
    rf"|({_BUTTON}(?:(?:[ \n]| ?[|·•]{{1,2}} ?){_BUTTON}){{2,20}})"  # a list in a sentence has commas
    rf"|(?:[Oo]ur|[Mm]y) (?:official )?({_NETWORKS}) (?i:page|channel|profile|account|feed|group)"
    rf"|Auf ({_NAME}) (?:teilen|folgen)\b)"
)
# The pattern is tried only where one of these stands: to search with it would take as long as linking does.
_FIRST_WORDS = AhoCorasick(
    [
        *_NETWORKS.split("|"),
        *(
            spelled
            for word in "follow|find |like |join |add |visit |check |message |tag |connect w|watch |subscribe|share"  # noqa: SIM905
            "|click to|pin |send |stay c|teilen|parta|compar|condi|del|deel|folg|besuchen|suivez|retrouvez|rejoignez"
            "|sígue|seguici|siga-|volg|följ|auf |our |my ".split("|")
            for spelled in (word, word.capitalize(), word.upper())
        ),
    ]
)

_PAGE_NUMBER = re.compile(r"(?i)\f|\[?\bpage \d+(?: of \d+)?\]?|^\d+ [|·] | [|·] \d+$")
_PAGED = ("\f", "Page ", "page 2", " | 2", "\n2 | ", " · 2")
_LONGEST_HEAD, _SHORTEST_PAGE = 100, 300


def furniture_of(text: str) -> bytearray:
    """For each character of the text, whether it is furniture."""
    marked = bytearray(len(text))
    for start, end in chain(_invitations(text), _running_heads(text)):
        marked[start:end] = b"\1" * (end - start)
    return marked


def _invitations(text: str) -> Iterator[tuple[int, int]]:
    for _, start, _ in _FIRST_WORDS.find_matches_as_indexes(text):
        if found := _PATTERN.match(text, start):
            yield found.span(found.lastindex or 0)


def _running_heads(text: str) -> Iterator[tuple[int, int]]:
    """Short lines that come back a page apart, with a page's number or after a form feed. A PDF has lost its own."""
    places: dict[str, list[tuple[int, int]]] = {}
    start, previous = 0, ""
    for line in text.split("\n") if any(sign in text for sign in _PAGED) else ():
        if len(line) <= _LONGEST_HEAD and (_PAGE_NUMBER.search(line) or previous == "\f"):
            places.setdefault(" ".join(_PAGE_NUMBER.sub("", line).split()), []).append((start, start + len(line)))
        start, previous = start + len(line) + 1, line
    for spans in places.values():
        if len(spans) > 1 and all(later[0] - earlier[1] >= _SHORTEST_PAGE for earlier, later in pairwise(spans)):
            yield from spans
