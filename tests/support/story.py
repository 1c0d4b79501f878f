"""A small site's life, which both runners must tell alike: recrawl, replay, rollback and erasure."""

from support.archives import response, write_warc
from support.commands import EXAMPLES, IRI
from support.sites import html

SITE = "https://example.org"
OTTER = f"{IRI}otter,otter,,{IRI}animal,\n"


def story(folder):
    """The arguments of each command in turn. Files are written as their turn comes."""
    taxonomy = folder / "taxonomy.csv"
    taxonomy.write_text((EXAMPLES / "taxonomy.csv").read_text())
    first = (
        response(f"{SITE}/river", html("We saw an otter in Brazil.", title="River"), "2026-01-01T00:00:00Z"),
        response(f"{SITE}/town", html("We drove to Coventry.", title="Town"), "2026-01-01T00:00:00Z"),
        response(f"{SITE}/old", html("We flew to Brazil.", title="Old"), "2026-01-01T00:00:00Z"),
        response(f"{SITE}/same", html("Nothing happens here.", title="Same"), "2026-01-01T00:00:00Z"),
        response(
            "https://private.example:8443/",
            html("Zanzibarquux lives in Coventry.", title="Quux"),
            "2026-01-01T00:00:00Z",
        ),
    )
    yield "ingest", write_warc(folder / "first.warc", *first), "--taxonomy", taxonomy, "--filter", "none"
    second = (
        response(f"{SITE}/town", html("We flew to Brazil.", title="Trip"), "2026-02-01T00:00:00Z"),
        response(f"{SITE}/town", html("A capture that comes late.", title="Late"), "2026-01-15T00:00:00Z"),
        response(f"{SITE}/old", b"", "2026-02-01T00:00:00Z", "410 Gone"),
        response(f"{SITE}/same", html("Nothing happens here.", title="Same"), "2026-02-01T00:00:00Z"),
    )
    yield "ingest", write_warc(folder / "second.warc", *second)
    taxonomy.write_text(taxonomy.read_text() + OTTER)
    yield "replay", "--taxonomy", taxonomy
    yield "models", "--rollback"
    yield "prune", "--host", "private.example", "--yes"


def told(changes):
    """By URL and in order, with the day where the page is the cause."""

    def labels(entities):
        return [entity["label"] for entity in entities]

    lines = [
        (
            c["url"].removeprefix(SITE),
            c["change"],
            c["at"][:10] if c["cause"] == "page" else c["cause"],
            c["title"],
            labels(c["added"]),
            labels(c["removed"]),
        )
        for c in changes
    ]
    return sorted(lines, key=lambda line: line[0])


CHANGES = [
    ("/old", "new", "2026-01-01", "Old", ["Brazil"], []),
    ("/old", "gone", "2026-02-01", "Old", [], ["Brazil"]),
    ("/river", "new", "2026-01-01", "River", ["Brazil"], []),
    ("/river", "changed", "model", "River", ["otter"], []),
    ("/river", "changed", "model", "River", [], ["otter"]),
    ("/same", "new", "2026-01-01", "Same", [], []),
    ("/town", "new", "2026-01-01", "Town", ["Coventry"], []),
    ("/town", "changed", "2026-02-01", "Trip", ["Brazil"], ["Coventry"]),
    ("https://private.example:8443/", "new", "2026-01-01", "Quux", ["Coventry"], []),
    ("https://private.example:8443/", "gone", "erasure", None, [], ["Coventry"]),
]
# How many records each command of the story adds to `current`.
SENT = [5, 3, 1, 1, 1]
