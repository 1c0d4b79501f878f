import io
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, Store, parse
from rdflib import Dataset

from support.commands import IRI, TAXONOMY
from webgloss.pipeline.models import prepare_model
from webgloss.pipeline.running.writer import Writer
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas import topics
from webgloss.schemas.linking import Mention
from webgloss.schemas.records import Annotation, DroppedPage, Page
from webgloss.schemas.reviews import Name, Review
from webgloss.sinks.exports.rdf import write_nif, write_nquads, write_turtle
from webgloss.sinks.rdf.store import snapshot
from webgloss.streams.models.recipes import ModelOverrides, make_recipe
from webgloss.streams.runners.embedded import EmbeddedRunner
from webgloss.streams.runners.jobs import Pool
from webgloss.streams.stages.engine import Engine
from webgloss.streams.storage.log import Message

START = datetime(2026, 1, 1, tzinfo=UTC)
PIECES = st.sampled_from(
    [
        "Brazil",
        "Cov<b>entry</b>",
        "Cov\xadentry",
        "&#66;razil",
        "Panthera&nbsp;onca",
        "<p>",
        "</p>",
        "<br>",
        "<td>",
        "<script>",
        "</script>",
        "<!--",
        "-->",
        "<pre>",
        "\r\n",
        " ",
        "😀",
        "&amp;",
        "\x00",
    ]
)


@cache
def engine_with(filter_name):
    return Engine(make_recipe(ModelOverrides(taxonomy=(TAXONOMY,), filter=filter_name)).bundle)


@given(st.lists(PIECES | st.text(max_size=4), max_size=30), st.sampled_from(["none", "fast", "trafilatura", "auto"]))
def test_offsets_select_the_mention(pieces, filter_name):
    engine = engine_with(filter_name)
    source = "<p>We went to Brazil, " + "and then on and on, " * 10 + "".join(pieces)
    record = engine.annotate(engine.spot(engine.filter(Page.of("https://example.org/", START, source.encode()))))
    record = msgspec.json.decode(msgspec.json.encode(record), type=Annotation)
    assert [mention.start for mention in record.mentions] == sorted(mention.start for mention in record.mentions)
    for mention in record.mentions:
        words = " ".join(record.text[mention.start : mention.end].replace("\u00ad", "").casefold().split())
        labels = [label.casefold() for label in engine.tagger.taxonomy.concepts[mention.iri].labels]
        assert words in (*labels, *(label.split()[0] for label in labels))  # a page may introduce a short name


@given(st.sampled_from(["https://example.org/", "http://", "file:///", ""]), st.text(), st.text(min_size=1), st.text())
def test_every_rdf_export_parses(start, rest, text, words):
    record = Annotation(
        url=start + rest,
        fetched_at=START,
        model="m",
        title=words,
        lang=words,
        text=text,
        mentions=(Mention(0, len(text), f"{IRI}x", words, 0.5),),
        reviews=(Review(text, words, 4.5, 5, "2026-01-01", words, words, words),),
        names=(Name(text, "Person", 0),),
        annotators={words: [{"start": 0, "end": 1, "value": {words: text}}]},
    )
    for write, pages, syntax, name in (
        (write_nquads, [record], RdfFormat.N_QUADS, "nquads"),
        (write_turtle, [record], RdfFormat.TURTLE, "turtle"),
        (write_nif, record, RdfFormat.TURTLE, "turtle"),
    ):
        write(pages, output := io.BytesIO())
        assert text in {quad.object.value for quad in parse(output.getvalue(), syntax)}
        assert len(list(Dataset().parse(data=output.getvalue(), format=name).quads())) > 5


def messages(model):
    def version(name, day):
        return {"url": f"https://example.org/{name}", "fetched_at": START + timedelta(day), "model": model}

    def annotation(name, day, entity, **changes):
        mentions, reviews = (Mention(0, 1, IRI + entity, entity, 1.0),), (Review(entity, author=entity, rating=day),)
        return Message.of(
            topics.ANNOTATIONS, Annotation(**version(name, day) | changes, text="x", mentions=mentions, reviews=reviews)
        )

    def dead_letter(name, day):
        return Message.of(topics.DEAD_LETTERS, DroppedPage(**version(name, day), stage="filter", reason="crash"))

    return [
        annotation("changed", 1, "brazil"),
        annotation("changed", 2, "coventry"),
        annotation("changed", 2, "porsche", model="another"),
        annotation("retired", 1, "brazil"),
        Message.of(topics.ANNOTATIONS, Annotation(**version("retired", 2), gone=True)),
        dead_letter("retried", 1),
        annotation("retried", 1, "pantanal"),
        annotation("broken", 1, "brazil"),
        dead_letter("broken", 2),
    ]


def sinks_after(*batches):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder), create=True)
        prepare_model(workspace, ModelOverrides(taxonomy=(TAXONOMY,)))
        all_messages = messages(workspace.registry().active)
        with closing(Writer(workspace, EmbeddedRunner(workspace.storage, Pool(1, 1), take_new_pages=False))) as sinks:
            for batch in batches:
                workspace.log.publish(all_messages[number] for number in batch)
                sinks.step(workspace.registry(), at_once=True)
        with snapshot(workspace.storage) as path:
            quads = set(Store.read_only(str(path)))
        archive = workspace.archive
        counts = workspace.storage.database.execute("SELECT * FROM view_mentions").fetchall()
        return list(archive.view()), list(archive.view(START + timedelta(1.5))), counts, quads


@settings(max_examples=12)
@given(st.permutations([*range(9), 0, 1, 4, 5]))
def test_the_sinks_give_one_result_for_any_order_and_repetition(order):
    expected = sinks_after(range(9))
    assert [(page.url[20:], page.mentions[0].label) for page in expected[0]] == [
        ("changed", "coventry"),
        ("retried", "pantanal"),
    ]
    assert sinks_after(order[:3], order[3:6], order[6:9], order[9:]) == expected
