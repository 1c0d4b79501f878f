"""What the server of `forking` loads, so that no command or worker has to: modules, tables of English, and patterns."""

import gc
from importlib import import_module

from support.commands import EXAMPLES
from webgloss.document.parsing import parse
from webgloss.pipeline.watch.project import Alert
from webgloss.pipeline.watch.sending import Address
from webgloss.schemas.models import FilterOptions
from webgloss.schemas.records import Page
from webgloss.schemas.timestamps import now
from webgloss.streams.stages.reviews.find import find_reviews
from webgloss.streams.stages.tagging.senses.meanings import meanings
from webgloss.taxonomy.lemmas import lemma
from webgloss.taxonomy.words import everyday_words

_MODULES = """
    bureau.server cli.main crawler.ingest.importing crawler.local pipeline.intake pipeline.prune sinks.exports.formats
    sinks.rdf.sparql streams.stages.engine streams.stages.filtering.by_both taxonomy.finishing taxonomy.formats.formats
    document.pdf.reader document.word pipeline.watch.rounds sinks.search.searcher
"""

for name in _MODULES.split():
    import_module(f"webgloss.{name}")
Address(Alert(("json://127.0.0.1",), "any"), "json://127.0.0.1")  # which loads the plug-ins of Apprise
everyday_words("en")
meanings("en")
lemma("pages", "en")
for file in (EXAMPLES / "site").glob("*.html"):
    find_reviews(parse(Page.of("https://example.org/", now(), file.read_bytes())), FilterOptions())
gc.collect()  # which leaves it all in the oldest generation, where a forked process seldom looks
