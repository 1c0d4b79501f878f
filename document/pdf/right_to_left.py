"""Arabic and Hebrew, from the order in which they stand on a page to the order in which they are read."""

import re
import unicodedata

_LETTERS = "\u0591-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
LETTER = re.compile(f"[{_LETTERS}]")
_OTHER_LETTER = rf"[^\W\d{_LETTERS}]"
_RUN = re.compile(rf"[{_LETTERS}](?:(?:(?![{_LETTERS}])[\W\d])*+[{_LETTERS}])*")
_FORWARDS = re.compile(rf"\d*{_OTHER_LETTER}(?:[^{_LETTERS}]*{_OTHER_LETTER})?\d*|\d+(?:[.,:/٫٬]\d+)*")
_BACK_TO_FRONT = re.compile(r"[^()]*\).*\([^()]*")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")


def is_right_to_left(text: str) -> bool:
    return len(LETTER.findall(text)) > len(re.findall(_OTHER_LETTER, text))


def as_read(shown: str, *, on_right_to_left_page: bool) -> str:
    """`shown` has a line's characters from left to right."""
    starts_right = on_right_to_left_page and not re.search(rf"{_OTHER_LETTER}[\W\d]*$", shown)
    right_to_left = starts_right or is_right_to_left(shown)
    text = _turned(shown) if right_to_left else _RUN.sub(lambda run: _turned(run[0]), shown)
    if _BACK_TO_FRONT.fullmatch(text):  # files differ in whether a bracket is named by its shape or its meaning
        text = text.translate(str.maketrans("()", ")("))
    return unicodedata.normalize("NFC", _SHAPED.sub(lambda shape: unicodedata.normalize("NFKC", shape[0]), text))


def _turned(shown: str) -> str:
    """Reversed, except for numbers and for words in other scripts."""
    return _FORWARDS.sub(lambda run: run[0][::-1], shown[::-1])
