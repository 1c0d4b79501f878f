"""What servers send with status 200 in place of a page: a bot wall, an outage, "page not found", or an empty shell.

To mistake a page for one loses it. So each takes a short page and, as a rule, two signs, and quoted words are no sign.
"""

import re
from collections.abc import Iterable
from itertools import islice

from ...document.parsing import Document, parse
from ...document.scripted import embedded_article, needs_scripts, own_passages, says_more_than
from ...schemas.errors import Refusal
from ...schemas.records import Page

WALL = "bot-wall"
NEEDS_SCRIPTS = "needs-scripts"
SOFT_404 = "soft-404"
OUTAGE = "outage"

LONG_PAGE = 15_000
"""In characters. A longer page is taken for what it seems, which spares a walk over it."""


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.IGNORECASE)


# Only what the makers of walls put on a wall. Their other scripts stand on ordinary pages too.
_WALL_ELEMENTS = (
    "#challenge-form, #challenge-running, #challenge-error-text, #cf-wrapper, #px-captcha, #anubis_challenge,"
    " #sec-if-cpt-container, iframe[src*=_Incapsula_Resource], iframe[src*='captcha-delivery.com'],"
    " script[src*='captcha-delivery.com'], form[action*=validateCaptcha], meta[content*=sgcaptcha]"
)
_WALL_CODE = re.compile(r"_cf_chl_opt|gokuProps|sucuri_cloudproxy_js|/_sec/verify")
_WALL_HEADING = _any_of(
    r"just a moment|one moment(?:,? please)?|one more step|attention required|please wait|pardon our interruption",
    r"access (?:to this (?:page|site|website) (?:has been|is) )?(?:denied|blocked|restricted)|(?:403 )?forbidden",
    r"(?:request |you(?: have been| are|'ve been) |sorry, you have been )?(?:blocked|rejected)|ddos-guard|captcha",
    r"(?:security|robot|bot|browser|human|captcha) (?:check(?:point)?|verification|challenge)(?: required)?",
    r"are you (?:a )?(?:human|robot|bot)|robot or human|verification required|too many requests|client challenge",
    r"zugriff verweigert|einen (?:moment|augenblick)(?:,? bitte)?|nur einen moment|accès refusé|un instant",
    r"acceso denegado|un momento|even geduld|toegang geweigerd",
)
_WALL_SENTENCE = _any_of(
    r"(?:verify(?:ing)?|confirm|prove|sure|check) (?:that )?you(?: are|'re) (?:a |not a )?(?:human|robot|bot|real)",
    r"(?:checking|verifying) (?:if the site connection|your browser|your connection)|are you a (?:robot|human)\?",
    r"enable (?:javascript|js) and (?:cookies|disable any ad)|request unsuccessful|your request is being verified",
    r"(?:unusual|suspicious|automated) (?:traffic|activity|requests|queries) from your|think you (?:were|are) a bot",
    r"requested url was rejected|you don't have permission to access|complete the (?:security check|captcha)",
    r"your (?:request|ip(?: address)?|access) (?:has been|was) (?:temporarily )?(?:blocked|denied)",
    r"press (?:&|and) hold to",
    r"dass sie (?:ein mensch|kein (?:roboter|bot)) sind|que vous (?:êtes (?:un )?humain|n'êtes pas un robot)",
    r"que (?:usted es un ser|eres(?: un)?) humano|dat (?:u|je) (?:een mens|geen robot) bent",
)
_WALL_WORD = _any_of(
    r"\b(?:incident|ray|support|reference|request|event|block) ?(?:id|#|number)",
    r"\b(?:captcha|your (?:browser|ip|request|connection)|(?:not a|ro)bots?|automated|ddos|firewall|redirected)\b",
)
_INCIDENT = _any_of(r"\b(?:incident|ray|support|request|event|block) ?id\W+[\w.-]*\d")
_FORM_FIELDS = "textarea:not([name*=captcha]), input[type=email], input[type=password]"

_OUTAGE_HEADING = _any_of(
    r"(?:(?:site|website|service) )?(?:(?:is )?(?:down for|under|in|scheduled|temporary) )*maintenance(?: mode)?",
    r"(?:we(?: will|'ll) )?(?:be )?(?:right back|back (?:soon|shortly))|(?:oo?ps\W*)?something went wrong",
    r"(?:(?:error |http )?50[0234]\W*)?(?:(?:service|site|website) (?:is )?(?:temporarily )?(?:unavailable|offline)"
    r"|(?:internal server|application|database|server) error|bad gateway|gateway time-?out)|error",
    r"(?:you(?:'re| are) )?temporarily (?:blocked|unavailable)|redirecting|wartungsarbeiten|wartungsmodus",
    r"site en maintenance|en mantenimiento|onderhoud",
)
_OUTAGE_SENTENCE = _any_of(
    r"\b(?:(?:web)?site|page|server|we)(?: is| are|'re)? (?:currently |temporarily |briefly )*"
    r"(?:(?:down|closed|offline|unavailable) for|under(?:going)?|performing|doing) (?:\w+ ){0,2}maintenance",
    r"briefly unavailable for scheduled maintenance|an (?:unexpected )?error (?:has )?occurred",
    r"\b(?:(?:web)?site|page|server|service) is (?:currently|temporarily) (?:unavailable|down|offline|unable)",
    r"\byou(?:'ve| have| are|'re)? (?:been )?temporarily blocked|error establishing a database connection",
    r"\byou(?: are being|'re being| will be| should be) (?:\w+ )?redirected|a (?:client|server)-side exception",
    r"(?:experiencing|having) (?:some )?technical (?:difficulties|problems|issues)",
    r"wegen wartungsarbeiten|(?:site|page) est (?:\w+ )?en maintenance|(?:estamos|sitio está) en mantenimiento",
)
_LATER = _any_of(
    r"try (?:\w+ ){0,3}(?:again|later)|(?:check|come) back|back (?:\w+ )?(?:soon|shortly|online)|inconvenience",
    r"your patience|working (?:on|to fix)|später|in kürze|réessaye|plus tard|bientôt|más tarde|probeer",
)

_NOT_FOUND = (
    r"(?:(?:the |this |that |requested )*(?:page|file|article|product|content|post|document|item|resource|url) )?"
    r"(?:was |is )?not found|nothing (?:was )?found|no such page|page (?:missing|unavailable)"
    r"|(?:the |this |that )?(?:requested )?(?:page|article|product)"
    r"(?: you(?: are|'re| were)? (?:looking for|requested))?"
    r" (?:does ?n[o']t exist|no longer exists|(?:can ?n?[o']t|could ?n[o']t) be found"
    r"|(?:is |was )?(?:not|no longer|n't)"
    r" (?:available|found))|(?:we )?(?:can ?n?[o']t|could ?n[o']t) find (?:that|this|the) page"
    r"(?: you(?: are|'re| were)? (?:looking for|requested))?"
    r"|(?:die |diese )?(?:seite )?(?:wurde |konnte )?(?:leider )?nicht gefunden(?: werden)?|diese seite existiert nicht"
    r"|page (?:introuvable|non trouvée)|cette page n'existe pas|p[áa]gina n(?:o|ão) encontrada|pagina niet gevonden"
    r"|pagina non trovata|sidan (?:kunde inte hittas|hittades inte)|nie znaleziono strony|страница не найдена"
    r"|ページが見つかりません(?:でした)?|页面不存在|页面未找到"
)
_CODE = r"(?:(?:http |error |fehler |erreur )*(?:404|410)(?: error)?)"
_SORRY = r"(?:(?:wh?|o)oo?ps|(?:we're |we are )?sorry(?:, but)?|uh.oh|hoppla|oups)"
_MISSING_HEADING = _any_of(rf"(?:{_SORRY}\W*)?(?:{_CODE}\W*)?(?:{_SORRY}\W*)?(?:{_NOT_FOUND})(?:\W*{_CODE})?")
_CODE_HEADING = _any_of(rf"(?:{_SORRY}\W*)?{_CODE}")
_APOLOGY = _any_of(
    rf"\b{_SORRY}\b|you(?: are|'re| were)? (?:looking for|requested|tried to)",
    r"we (?:can ?n?[o']t|could ?n[o']t) (?:seem to )?find",
    r"this page (?:does ?n|is no|has (?:been|moved)|no longer)|(?:may|might) have (?:been )?(?:re)?moved",
    r"nothing was found",
    r"\b(?:leider|tut uns leid|désolés?|lo sentimos|helaas|siamo spiacenti)\b",
)
_SITE_NAME_GAP = re.compile(r" [-–—|·•»:]+ ")
_AFTER_SITE_NAME = re.compile(r"\S+(?: \S+)?: (.*)")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|„[^“]*“|«[^»]*»|‘[^’]*’|(?<!\w)\'[^\']*\'(?!\w)')

# In characters.
_A_FEW_WORDS = 150
_A_NOTICE = 400
_A_LONG_NOTICE = 1200
_PROSE = 40

_MOST_PARAGRAPHS = 15
_MOST_LINKS_ON_A_WALL = 12


def refuse_stand_in(document: Document) -> None:
    if document.tree is None or document.is_converted:
        return
    if _is_wall(document):
        raise Refusal(WALL, "the site asked for proof of a human visitor, or turned the crawler away")
    if _is_outage(document):
        raise Refusal(OUTAGE, "a notice of maintenance, an error or a redirect stands in place of the page")
    if _is_not_found(document):
        raise Refusal(SOFT_404, "the page says that it was not found, though its status is 200")


def refusal_of_signpost(document: Document) -> Refusal | None:
    """The refusal of a page that only sends the browser on to another. It is no more than a temporary redirect."""
    refresh = document.tree.meta_refresh() if document.tree is not None else None
    if refresh and refresh[1] and not says_more_than(own_passages(document.outline), _A_FEW_WORDS):
        words = " ".join(each.text for each in own_passages(document.outline))
        if not refresh[0] or _OUTAGE_SENTENCE.search(words) or "redirect" in words.lower():
            return Refusal("redirect-page", f"it only leads on to {refresh[1][:200]}")
    return None


def check_stored(page: Page, *, is_captured: bool) -> None:
    """Refuse a page for `ingest` that is only a stand-in. A user's own file is never a wall or an error page."""
    document = _parsed_if_short(page)
    if document and is_captured:
        refuse_stand_in(document)
        if refusal := refusal_of_signpost(document):
            raise refusal
    if document and _is_shell(document):
        raise scripts_refusal()


def lacks_text(page: Page) -> bool:
    document = _parsed_if_short(page)
    return document is not None and _is_shell(document)


def scripts_refusal() -> Refusal:
    return Refusal(NEEDS_SCRIPTS, "it has no text until its scripts run; `crawl --render auto` runs them")


def _parsed_if_short(page: Page) -> Document | None:
    """The parsed page, or None if it is long. Counting paragraphs spares most pages a parse."""
    if "html" not in page.media_type or _has_many_paragraphs(page):
        return None
    try:
        document = parse(page)
    except Refusal:  # the filter stage will file it
        return None
    return document if document.tree and len(document.tree.to_text()) < LONG_PAGE else None


def _has_many_paragraphs(page: Page) -> bool:
    text = page.body if page.body_encoding == "utf-8" else page.content.decode("latin-1")
    return any(islice(re.finditer("</p>", text), _MOST_PARAGRAPHS, None))


def _is_shell(document: Document) -> bool:
    return needs_scripts(document) and not embedded_article(document)


def _is_wall(document: Document) -> bool:
    tree, passages = document.tree, document.outline.passages
    assert tree is not None
    length = sum(len(passage.text) - passage.linked for passage in passages)
    if length > _A_LONG_NOTICE:
        return False
    if tree.select_one(_WALL_ELEMENTS) or any(_WALL_CODE.search(script.text) for script in tree.select("script")):
        return True
    if tree.select_one(f"article, {_FORM_FIELDS}") or len(tree.select("a[href]")) > _MOST_LINKS_ON_A_WALL:
        return False
    titles, headings = _headings(document)
    words = _unquoted(passage.text for passage in passages)
    if any(_WALL_HEADING.fullmatch(each) for each in (*titles, *headings)):
        return (
            bool(_WALL_SENTENCE.search(words) or (length < _A_NOTICE and _WALL_WORD.search(words))) or length < _PROSE
        )
    if _WALL_SENTENCE.search(words):
        return length < _A_NOTICE or any(map(_WALL_SENTENCE.search, (*titles, *headings)))
    if length < _PROSE and any(map(_WALL_SENTENCE.search, titles)):
        return True
    # No page says nothing but the number of an incident.
    return length < _A_FEW_WORDS and not any(titles) and bool(_INCIDENT.search(words))


def _is_outage(document: Document) -> bool:
    assert document.tree is not None
    if says_more_than(own_passages(document.outline), _A_NOTICE) or refusal_of_signpost(document):
        return False
    passages, (titles, headings) = list(own_passages(document.outline)), _headings(document)
    words, length = _unquoted(each.text for each in passages), sum(len(each.text) for each in passages)
    names = (name for name in (*titles, *headings) if _OUTAGE_HEADING.fullmatch(name))
    is_named, says_so, promises = (
        bool(next(names, "")),
        bool(_OUTAGE_SENTENCE.search(words)),
        bool(_LATER.search(words)),
    )
    if headings and not is_named and not any(map(_OUTAGE_SENTENCE.search, headings)) and length > _A_FEW_WORDS:
        return False  # a notice on a page that has a subject of its own
    return is_named + says_so + promises >= 2 or (length < _A_FEW_WORDS and says_so) or (length < _PROSE and is_named)


def _is_not_found(document: Document) -> bool:
    length = 0
    for passage in own_passages(document.outline, _PROSE):
        if (length := length + len(passage.text)) > _A_LONG_NOTICE:
            return False
    passages, (titles, headings) = list(own_passages(document.outline)), _headings(document)
    lines = [_bare(passage.text) for passage in passages]
    apologises = bool(_APOLOGY.search(_unquoted(passage.text for passage in passages)))
    # "Shop: Page not found" is such a title, and "Page not found: why links rot" is not.
    names = [*headings, *titles, *(site[1] for each in titles if (site := _AFTER_SITE_NAME.fullmatch(each)))]
    if any(map(_MISSING_HEADING.fullmatch, names)):
        return apologises or length < _A_FEW_WORDS
    says_so = any(_MISSING_HEADING.fullmatch(_bare(part)) for line in lines for part in re.split(r"[.!] ", line))
    if any(map(_CODE_HEADING.fullmatch, names)):
        return (apologises or says_so) and length < _A_NOTICE
    opens_so = any(_MISSING_HEADING.fullmatch(_bare(re.split(r"[.!] (?!th)", line)[0])) for line in lines[:2])
    return opens_so and sum(map(len, lines)) < (_A_NOTICE if apologises else _A_FEW_WORDS)


def _headings(document: Document) -> tuple[list[str], list[str]]:
    """The parts of the title, one of which may be the site's name, and the main headings."""
    tree, outline = document.tree, document.outline
    title = tree.select_one("title") if tree else None
    headings = [each.text for each in outline.passages if each.tag == "h1" and not each.linked]
    return [*map(_bare, _SITE_NAME_GAP.split(title.text if title else ""))], [*map(_bare, headings)]


def _bare(text: str) -> str:
    return " ".join(text.replace("’", "'").split()).strip(" .…!?()。")


def _unquoted(texts: Iterable[str]) -> str:
    return " ".join(_QUOTED.sub("", text) for text in texts).replace("’", "'")
