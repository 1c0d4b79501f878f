import itertools
import os
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest

from support.targets import parquet_rows
from webgloss.schemas.records import Annotation
from webgloss.sinks.external import parquet
from webgloss.sinks.external.address import Address
from webgloss.sinks.external.folders import Folder


class Killed(BaseException):
    pass


def open_folder(folder):
    return parquet.ParquetFolder(Address.parse(str(folder)))


def write(sink, texts):
    for url, text in texts.items():
        sink.put(Annotation(url=url, fetched_at=datetime.now(UTC), text=text)) if text else sink.remove(url)
    sink.commit()


def by_query(folder):
    return {row["url"]: row["text"] for row in parquet_rows(folder)}


def every_row(folder):
    return sorted((row["url"], row["text"]) for row in pq.read_table(folder).to_pylist())


def test_a_merge_may_be_killed_at_any_step(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_FILE_BYTES", 1)
    expected = {"a": "3", "c": "1", "e": "2"}
    for steps in itertools.count():
        (sink := open_folder(folder := tmp_path / str(steps))).clear()
        write(sink, {"a": "1", "b": "1"})
        write(sink, {"c": "1", "e": "1"})
        sink.tidy(leaving=True)
        for texts in ({"a": "2", "b": "2", "d": "1"}, {"b": None, "e": None}, {"a": "3", "d": None, "e": "2"}):
            write(sink, texts)

        def mortal(method, left=iter(range(steps))):  # noqa: B008
            def step(*arguments):
                if next(left, None) is None:
                    raise Killed
                method(*arguments)

            return step

        with monkeypatch.context() as patch:
            for name in ("write", "delete"):
                patch.setattr(Folder, name, mortal(getattr(Folder, name)))
            try:
                sink.tidy(leaving=True)
                break
            except Killed:
                assert by_query(folder) == expected
        for lease in folder.glob("_*"):
            os.utime(lease, (0, 0))
        open_folder(folder).tidy(leaving=True)
        assert every_row(folder) == sorted(expected.items())
    assert steps > 10


@pytest.mark.parametrize("file_bytes", [10_000, 2**24])
def test_copies_write_and_merge_at_once(tmp_path, monkeypatch, file_bytes):
    monkeypatch.setattr(parquet, "_FILE_BYTES", file_bytes)
    open_folder(tmp_path).clear()

    def work(copy):
        sink, chance, texts = open_folder(tmp_path), random.Random(copy), {}
        for turn in range(15):
            batch = {f"{copy}/{chance.randrange(12)}": chance.choice([None, str(turn), str(turn)]) for _ in range(4)}
            write(sink, batch)
            sink.tidy(leaving=True)
            texts |= batch
        return texts

    with ThreadPoolExecutor() as pool:
        expected = {url: text for texts in pool.map(work, range(3)) for url, text in texts.items() if text}
    assert by_query(tmp_path) == expected
    open_folder(tmp_path).tidy(leaving=True)
    assert every_row(tmp_path) == sorted(expected.items())
