"""What a PDF or Word document comes to: HTML, which everything after it reads like any page."""

import html
import re
from dataclasses import dataclass
from datetime import date

# What programs write when the author has given no title.
_NO_TITLE = re.compile(
    r"untitled.*|unbenannt.*|(?:word )?do[ck]ument ?\d*|\(?(?:anonymous|unspecified|none)\)?|microsoft \w+ - .*"
    r"|powerpoint presentation|.*\.(?:docx?|dvi|indd|odt|pdf|pptx?|qxd|rtf|tex|xlsx?)|\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Conversion:
    """A document as HTML. `page_starts` has, for each of its pages, the offset in its text at which that starts."""

    html: str
    page_starts: tuple[int, ...] = ()


def stated_title(title: str | None) -> str | None:
    title = " ".join((title or "").split())
    return None if _NO_TITLE.fullmatch(title) else title


def as_html(title: str | None, created: date | None, body: str) -> str:
    head = f"<title>{html.escape(title)}</title>" if title else ""
    head += f'<meta name="dcterms.created" content="{created.isoformat()}">' if created else ""
    return f'<!doctype html>\n<html><head><meta charset="utf-8">{head}</head>\n<body>\n{body}\n</body></html>\n'
