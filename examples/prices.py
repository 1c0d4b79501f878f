import re

from webgloss import AnnotatedPage, Span

PRICE = re.compile(r"([$€£]) ?(\d{1,3}(?:,\d{3})+|\d+)(\.\d\d)?")


def prices(page: AnnotatedPage) -> list[Span]:
    return [
        Span(*match.span(), {"currency": match[1], "amount": float(match[2].replace(",", "") + (match[3] or ""))})
        for match in PRICE.finditer(page.text)
    ]
