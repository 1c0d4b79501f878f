import pytest

from webgloss.schemas.linking import LinkOptions
from webgloss.streams.stages.tagging.tagger import Tagger
from webgloss.taxonomy.loading import compile_taxonomy
from webgloss.taxonomy.taxonomy import Taxonomy


@pytest.fixture(scope="session")
def taxonomy_of(tmp_path_factory):
    def build(table):
        path = tmp_path_factory.mktemp("taxonomy") / "concepts.csv"
        path.write_text(table, encoding="utf-8")
        return Taxonomy.from_bytes(compile_taxonomy([str(path)]).content)

    return build


@pytest.fixture(scope="session")
def tagger_of(taxonomy_of):
    return lambda table, **options: Tagger(taxonomy_of(table), LinkOptions(**options), None)


@pytest.fixture(scope="session")
def links():
    """Each mention's text, with the end of its IRI."""

    def link(tagger, text, **page):
        return [
            (text[m.start : m.end], m.iri.rpartition(":")[2])
            for m in tagger.link(text, tagger.spot(text, lang=page.get("lang")), **page)
        ]

    return link


@pytest.fixture(scope="session")
def names(links):
    return lambda tagger, text, **page: [name for name, _ in links(tagger, text, **page)]
