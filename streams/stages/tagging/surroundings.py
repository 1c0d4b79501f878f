"""What the words right beside a spot say: is its capital a name's, and is it part of a longer name?"""

import re

from msgspec import Struct
from msgspec.structs import replace

from ....taxonomy.words import GIVEN_NAME, PLACE, SURNAME, usage
from .spotting.folding import is_unspaced

_REACH = 60
_OPENERS = "\"'“‘([«*_"
_SENTENCE_ENDS = tuple(".!?:|•·–—->*)…。")
_TITLES = frozenset("Mr Mrs Ms Miss Dr Prof Sir Lord Lady St Saint Mt Ft Rev Sen Rep Gov Gen Lt Col Capt Sgt".split())  # noqa: SIM905
_PARTICLES = frozenset(("of", "de", "del", "da", "di", "van", "von"))
_PLACE_PREPOSITIONS = frozenset("in to from near across around throughout outside visit à en nach aus em".split())  # noqa: SIM905
_NEXT_WORD = re.compile(r"[ \u00a0-]([^\W\d_]+)\b")
# A job beside a name leaves the name whole: "Labour MP", "President Nasser".
ROLES = frozenset(
    "President Prime Minister Senator Governor Mayor King Queen Pope Prince Princess Chancellor Secretary Ambassador "  # noqa: SIM905
    "Chairman Chairwoman Chief Executive Officer Director Coach Judge Leader Premier Spokesman Spokeswoman "
    "CEO CTO CFO MP DJ Professor Mr Mrs Ms Dr Prof Sir Sen Rep Gov Gen".split()
)
_OFFICE = re.compile(r"( [A-Z][a-z]+){1,2} (Minister|Secretary|President|Officer|Chairman|Director)\b")
_DATELINE = re.compile(r" (\(\w|[-–—]|(19|20)\d\d)|, [A-Z][a-z]+\.? \d")
_OF_NAME = re.compile(r" (of|de|da|von|van) [A-Z]")
_OWNED_NAME = re.compile(r"['’]s [A-Z]")
_NUMBER = re.compile(r" \d\d?\b(?! [A-Z])")
_HYPHENATED = re.compile(r"\b([A-Z][a-z]+)-\Z")
_AFTER_NAME_AND_COMMA = re.compile(r"\b[A-Z]\w+ ?, \Z")
_VERB = re.compile(r"['’]s\b| (is|was|has|had|says|said|will|and [A-Z]\w+|[a-z]{3,20}(ed|[^su]s))\b")
# A slash between two words is prose ("Email/Slack"), unless they are in a path.
_ADDRESS_BEFORE = re.compile(r"(?:\w[.=\\]|[@$<]|::|(?:(?<![\w)])/|\w\.\w)\S*/|(?<!\S)[.~]*/|/[a-z]\w*/)\Z")
_ADDRESS_AFTER = re.compile(r"\.[a-z]{2}|(?!\(e?s\))[=(@\\]\S|::|://|/\S*\.[a-z]{2}")
_DOMAIN_ENDING = re.compile(r"\.(?:com|org|net|io|ai|co\.uk|de|fr)\b(?![/@]|\.\w)")
COMPOUND, PIECE = 1, 2
_PIECE_BEFORE = re.compile(r"(?:\b(?:[^\W\d]|[Nn]on|[Uu]n)[-‐‑]|\b[A-Z]{1,2}&)\Z")
_PIECE_AFTER = re.compile(r"['’]t\b|&[A-Z]{1,2}\b")
# Not "Apple-designed" or "Shell-like", where the name stands.
_COMPOUND_AFTER = re.compile(r"[-‐‑](?![a-z]*(?:ed|ing|made|built|born|led|run|like|style|only|wide|specific)\b)[a-z]")
_DETERMINERS = frozenset("a an the his her its their our your my each every this un cet du el".split())  # noqa: SIM905
_OBJECTS = frozenset("a an the your their our my his her its them it you us me".split())  # noqa: SIM905
_BEFORE_VERB = {
    language: frozenset(words.split())
    for language, words in {
        "en": "i you we they he she who can will would should must might could cannot please don't don’t doesn't"
        " doesn’t didn't didn’t can't can’t won't won’t you'll you’ll we'll we’ll"
        " also just now then not never always often simply easily currently directly",
        "fr": "je tu il elle on ils elles ne se qui",
        "es": "se",
    }.items()
}
# A noun with no article between two of these is mostly an idiom's: "in order to", "by means of", "en raison de".
_SET_PHRASES = {
    "en": ({"in", "by", "on", "at", "with"}, {"to", "of", "with", "for"}),
    "fr": ({"en", "par"}, {"de", "du", "des", "à"}),
    "es": ({"en", "por", "a"}, {"de", "del"}),
}
_IN_CHAIN = re.compile(r"-(?:of|the|to)-")  # "state-of-the-art"
_QUOTES = tuple("\"“‘'")
_END_QUOTE = re.compile(r"[,. ]?[\"”’']")
_YEAR = re.compile(r" \((19|20)\d\d\)")


class Surroundings(Struct, frozen=True, gc=False):
    """`left` and `right` are the capitalised words that continue the spot's name, if any.

    `in_word` is `COMPOUND` for the start of a hyphenated word, and `PIECE` for what means nothing apart from its word.
    """

    opens_sentence: bool = False
    in_title: bool = False
    left: str = ""
    right: str = ""
    after_of: bool = False
    before_of: bool = False
    in_personal_name: bool = False
    in_address: bool = False
    in_word: int = 0
    as_noun: bool = False
    as_verb: bool = False
    after_determiner: bool = False
    in_set_phrase: bool = False
    is_subject: bool = False
    after_preposition: bool = False
    after_article: bool = False
    quoted: bool = False
    before_number: bool = False
    owns_name: bool = False
    after_name_and_comma: bool = False


_PLAIN = Surroundings()


def survey(text: str, start: int, end: int, language: str) -> Surroundings:
    before = text[start - _REACH if start > _REACH else 0 : start].rpartition("\n")[2]
    surface, after = text[start:end], text[end : end + _REACH].partition("\n")[0]
    earlier = before.rsplit(None, 4)[-4:]
    previous = earlier[-1] if earlier and before[-1] in " \u00a0" else ""
    follows_plain_word = previous.isalpha() and previous.islower()
    left = "" if follows_plain_word else _left_name(previous, before, language)
    right = _right_name(after, language) if surface[-1] not in ".!?" else ""
    if language == "de":  # every noun has a capital
        left, right = (word if word and usage(word, language).ordinary < 0.5 else "" for word in (left, right))
    after_of = previous in _PARTICLES and len(earlier) > 1 and earlier[-2].istitle() and earlier[-2].isalpha()
    if after_of and previous == "of" and len(earlier) > 2 and earlier[-3].istitle():  # "Ann Mori of Acme"
        after_of = usage(earlier[-2]).ordinary > 0.5 and not usage(earlier[-3]).flags & GIVEN_NAME
    is_apart = bool(previous) and after[:1] in " ,"
    is_dateline = surface.isupper() and len(surface) > 3 and _DATELINE.match(after) is not None
    return Surroundings(
        opens_sentence=not follows_plain_word and _opens_sentence(before) and previous[:-1] not in _TITLES,
        in_title=not (follows_plain_word and len(previous) > 3) and _is_title(earlier, before, after),
        left=left,
        right=right,
        after_of=after_of,
        before_of=_OF_NAME.match(after) is not None,
        in_personal_name=bool(left or right) and _is_personal_name(left, surface, right),
        in_address=not is_apart and _is_in_address(before, surface, after),
        in_word=_in_word(before, surface, after) if not is_apart or len(surface) == 1 else 0,
        is_subject=_VERB.match(after) is not None,
        after_preposition=previous.lower() in _PLACE_PREPOSITIONS or is_dateline,
        after_article=previous in ("the", "The"),
        quoted=_YEAR.match(after) is not None or (before.rstrip().endswith(_QUOTES) and bool(_END_QUOTE.match(after))),
        before_number=_NUMBER.match(after) is not None,
        owns_name=_OWNED_NAME.match(after) is not None,
        after_name_and_comma=before.endswith(", ") and _AFTER_NAME_AND_COMMA.search(before[-25:]) is not None,
    )


def survey_term(text: str, start: int, end: int, language: str) -> Surroundings:
    """Only what bears on a term, which a page has hundreds of. Most are in lower case, between spaces."""
    surface, before, after = text[start:end], text[start - 20 if start > 20 else 0 : start], text[end : end + 20]
    previous = before[:-1].rpartition(" ")[2].rpartition("\n")[2].lower() if before[-1:] == " " else ""
    following = after[1:].partition(" ")[0] if after[:1] == " " else ""
    as_noun = previous in _DETERMINERS and (following in ("of", "for", "to", "in", "is") or not following.isalpha())
    as_noun |= language == "fr" and before[-2:].lower() in ("l'", "l’")
    as_verb = previous in _BEFORE_VERB.get(language, ()) or (
        language == "en" and following.lower() in _OBJECTS and (previous in ("to", "") or previous[-1] in ".:-")
    )
    opening, closing = _SET_PHRASES.get(language, ((), ()))
    in_set_phrase = previous in opening and following in closing and surface[-1] != "s"
    in_set_phrase |= bool(_IN_CHAIN.match(after) or (before[-1:] == "-" and _IN_CHAIN.search(before[-5:])))
    is_plain = previous and surface.islower() and after[:2] in (" " + following[:1], ", ", ". ", ".\n")
    return replace(
        _PLAIN if is_plain else survey(text, start, end, language),
        as_noun=as_noun,
        as_verb=as_verb,
        after_determiner=previous in _DETERMINERS,
        in_set_phrase=in_set_phrase,
    )


def _is_in_address(before: str, surface: str, after: str) -> bool:
    if " " in surface:
        return False
    if _ADDRESS_BEFORE.search(before.rpartition(" ")[2]):
        return True
    return _ADDRESS_AFTER.match(after) is not None and not (surface[0].isupper() and _DOMAIN_ENDING.match(after))


def _in_word(before: str, surface: str, after: str) -> int:
    if _PIECE_BEFORE.search(before[-6:]) or _PIECE_AFTER.match(after):
        return PIECE
    if before[-2:-1].isalpha() and before[-1] in "'’" and surface in ("s", "t", "d", "m", "re", "ve", "ll"):
        return PIECE
    if len(surface) == 1 and not is_unspaced(surface):  # "X-ray", or the "X" of "32 X 15"
        is_joined = (after[:1] in "-‐‑" and after[1:2].isalnum()) or (before[-1:] in "-‐‑" and before[-2:-1].isalnum())
        return PIECE * (is_joined or (after[1:2].isdigit() and any(map(str.isdigit, before[-5:]))))
    return COMPOUND * (_COMPOUND_AFTER.match(after) is not None)


def _is_title(earlier: list[str], before: str, after: str) -> bool:
    """Whether the words around have capitals too, or the line is too short to tell."""
    count = 0
    for word in earlier + after.split(None, 4)[:4]:
        if len(word) > 3 and word[0].isalpha():
            if word.islower():
                return False
            count += 1
    is_whole_line = len(before) + len(after) < _REACH and not after.endswith(".")
    return (count >= 3 or is_whole_line) and not is_unspaced(before + after)


def _right_name(after: str, language: str) -> str:
    following = _NEXT_WORD.match(after) if after[1:2].isupper() else None
    if (
        not following
        or (following[1] in ROLES and following[1] not in ("Premier", "Executive"))
        or _OFFICE.match(after)
    ):
        return ""
    known = usage(following[1], language)
    return "" if following[1] == "I" or (known.zipf >= 6 and known.ordinary > 0.8) else following[1]


def _opens_sentence(before: str) -> bool:
    trimmed = before.rstrip().rstrip(_OPENERS).rstrip()
    return not trimmed or trimmed.endswith(_SENTENCE_ENDS) or not (trimmed[-1].isalnum() or trimmed[-1] in ",;&/%")


def _left_name(previous: str, before: str, language: str) -> str:
    if before.endswith("-"):
        hyphenated = _HYPHENATED.search(before[-20:])
        return hyphenated[1] if hyphenated else ""
    word = previous.lstrip(_OPENERS)
    if word.endswith(".") and (word[:-1] in _TITLES or (len(word) == 2 and word.isupper())):
        return word[:-1]
    if not word.rpartition("-")[2][:1].isupper() or not word.replace("-", "").isalpha():
        return ""
    known = usage(word, language)
    if known.is_date or (known.zipf >= 6 and known.ordinary > 0.8 and word != "New"):
        return ""
    is_plain = known.ordinary > 0.6 and not known.flags & GIVEN_NAME and word not in _TITLES and word != "New"
    return "" if is_plain and _opens_sentence(before.rstrip()[: -len(word)]) else word


def _is_personal_name(left: str, surface: str, right: str) -> bool:
    if " " in surface:
        return False
    if left and (left in _TITLES or (usage(left).flags & GIVEN_NAME and usage(left).ordinary < 0.9)):
        return True
    if not right or not usage(surface).flags & GIVEN_NAME or right.isupper():
        return False
    following = usage(right)
    return not following.flags & PLACE and (
        following.zipf < 3 or bool(following.flags & SURNAME and following.ordinary < 0.9)
    )
