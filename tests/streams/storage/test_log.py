from datetime import UTC, datetime

import msgspec
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from webgloss.pipeline.workspace import Workspace
from webgloss.schemas import topics
from webgloss.schemas.models import digest, part_key
from webgloss.schemas.records import Annotation, Page, Spots, Text
from webgloss.streams.models.registry import chunks, read_part
from webgloss.streams.storage.contents import Content, joined
from webgloss.streams.storage.log import Message, Version
from webgloss.streams.storage.pages import count_urls
from webgloss.streams.storage.removal import Removal, of_urls
from webgloss.taxonomy.packing import pack, unpack

URL, AT = "https://example.org/", datetime(2026, 1, 1, tzinfo=UTC)


def values(log, topic):
    return [message.value for message in log.between(topic, 0, log.end(topic))]


def stored_texts(log, text):
    return sum(
        text.encode() in zstandard.decompress(value) for value in log.database.column("SELECT value FROM contents")
    )


@given(st.text(), st.text(min_size=1) | st.none(), st.sampled_from([topics.TEXTS, topics.ANNOTATIONS]))
def test_a_record_comes_back_byte_for_byte(text, model, topic):
    value = msgspec.json.encode(Annotation(url=URL, fetched_at=AT, model=model, text=text, annotators={"text": text}))
    assert joined(topic, b"", model, *(part.packed for part in Content.of(topic, value))) == value


def test_a_text_is_stored_once_and_goes_with_its_last_record(tmp_path):
    log, text = Workspace(tmp_path, create=True).log, "We saw an otter."
    version = {"url": URL, "fetched_at": AT, "text": text, "model": "a"}
    log.publish(
        [
            Message.of(topics.PAGES, Page(url=URL, fetched_at=AT)),
            Message.of(topics.TEXTS, Text(**version, filter_id="f")),
            Message.of(topics.SPOTS, Spots(**version)),
            Message.of(topics.ANNOTATIONS, Annotation(**version)),
            Message.of(topics.ANNOTATIONS, Annotation(**version | {"model": "b"}, title="Otter")),
            Message.of(topics.CURRENT, Annotation(**version), URL),
        ]
        * 2
    )
    log.carry_over([Version.of(URL, AT)], "a", "c")
    assert values(log, topics.ANNOTATIONS)[-1] == msgspec.json.encode(Annotation(**version | {"model": "c"}))
    assert (stored_texts(log, text), log.count(topics.SPOTS), log.count(topics.ANNOTATIONS), count_urls(log)) == (
        1,
        2,
        3,
        1,
    )

    Removal(set(of_urls(log, [URL], bool))).carry_out(log)
    assert values(log, topics.CURRENT) == [msgspec.json.encode(Annotation(**version))] * 2
    Removal(keys={(topics.CURRENT, URL)}).carry_out(log)
    assert (log.database.value("SELECT count(*) FROM contents"), log.count(topics.ANNOTATIONS), count_urls(log)) == (
        0,
        0,
        0,
    )


def test_two_versions_of_a_large_part_share_most_of_their_chunks(tmp_path):
    log, labels = Workspace(tmp_path, create=True).log, [digest(b"%d" % number) for number in range(60_000)]
    old, new = (pack(msgspec.msgpack.encode(each), "labels", 1) for each in (labels, [*labels[:9], "new", *labels[9:]]))

    def stored():
        return log.database.value("SELECT sum(length(value)) FROM contents")

    log.publish(chunks(old))
    first = stored()
    log.publish(chunks(new))
    assert stored() < 1.2 * first
    Removal(keys={(topics.MODELS, part_key(digest(old)))}).carry_out(log)
    assert (read_part(log, digest(old)), stored()) == (None, pytest.approx(first, rel=0.01))
    assert unpack(read_part(log, digest(new)), "labels", 1, list[str])[8:11] == [labels[8], "new", labels[9]]


def test_a_batch_ends_at_its_bytes_or_its_count(tmp_path):
    log, sizes = Workspace(tmp_path, create=True).log, [3_000_000] * 3 + [9_000_000] + [10] * 4
    pages = (Annotation(url=f"{URL}{n}", fetched_at=AT, text="a" * size) for n, size in enumerate(sizes))
    log.publish(Message.of(topics.CURRENT, page, page.url) for page in pages)
    assert list(map(len, log.batches(topics.CURRENT, follow=False, group=None, size=3))) == [2, 2, 3, 1]
