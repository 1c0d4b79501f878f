"""The sink that writes passages into an OpenSearch index.

That index holds nothing else. A hidden one beside it has `sync`'s notes, and a ledger: for each page, the ids of its
passages and the sum of their checksums. The two sums tell when someone else has deleted, added or restored passages.
"""

import re
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote
from zlib import crc32

from msgspec import DecodeError, json, structs
from requests.auth import HTTPBasicAuth
from urllib3 import Retry

from ...schemas.errors import WebglossError
from ...schemas.limits import LEAST_PASSAGE_SIZE, PASSAGE_SIZE
from ...schemas.models import digest
from ...schemas.records import Annotation
from ...streams.storage.log import in_batches
from ...taxonomy.taxonomy import Taxonomy
from ..passages.cutting import ancestors_of, passages_of
from .address import Address
from .sessions import ANSWER_SECONDS, CONNECT_SECONDS, CURES, may_pass, open_session, reaching
from .target import ALTERED, FILLING, NO_NOTES, Notes, Overtaken, TargetDown, check_notes

_FIELDS = json.decode((Path(__file__).parent / "data" / "opensearch.json").read_bytes())["properties"]
_TEXT = {"type": "text"}
_LEDGER = {
    "settings": {"hidden": True, "auto_expand_replicas": "0-1"},
    "mappings": {"dynamic": False, "properties": {"checksum": {"type": "long"}, "pending": {"type": "boolean"}}},
}
_OURS = {"exists": {"field": "webgloss.checksum"}}
_INDEX_NAME = re.compile(r'(?![-_+.])[^A-Z\\/*?"<>|\s,#:]{1,200}')
_WRONG_ADDRESS = "write it as opensearch+http(s)://HOST:PORT/INDEX, with the index in lower case"
# Someone has deleted or closed the index, as for a restore.
_PASSING = ("index_not_found_exception", "index_closed_exception")
_TRIES, _FIRST_PAUSE = 5, 0.1
_RETRY = Retry(
    total=None,
    connect=1,
    read=1,
    other=0,
    status=_TRIES,
    status_forcelist=(429, 502, 503, 504),
    allowed_methods=None,
    backoff_factor=_FIRST_PAUSE,
    respect_retry_after_header=False,
    raise_on_status=False,
)
_HITS = 500
_MOST_PENDING = 10_000
# The sums take at most a tenth of a follower's time.
_REST_PER_CHECK = 10
_LINEAGE_SECONDS = 600

Action = tuple[str, str, dict[str, Any], Any]
"""A line of a bulk request: its verb, index, options and document."""


class OpenSearch:
    """A document for each passage. It is updated in place, so fields that others add to it last as long as its id."""

    needs_taxonomy = True

    def __init__(self, address: Address) -> None:
        self._address, (place, _, query) = address, address.url.removeprefix("opensearch+").partition("?")
        self._server, _, index = place.rstrip("/").rpartition("/")
        self._index, self._ledger = unquote(index), f"{unquote(index)}.webgloss"
        if self._server.endswith("/") or not _INDEX_NAME.fullmatch(self._index):
            raise WebglossError(f"{address} names no index: {_WRONG_ADDRESS}")
        options = dict(parse_qsl(query, keep_blank_values=True))
        size = options.pop("passage-size", str(PASSAGE_SIZE))
        if options or not size.isdecimal() or int(size) < LEAST_PASSAGE_SIZE:
            raise WebglossError(f"{address} takes one parameter, ?passage-size=N, with N from {LEAST_PASSAGE_SIZE} up")
        self._size = int(size)
        self._http = open_session(_RETRY)
        if address.user:
            self._http.auth = HTTPBasicAuth(address.user.encode(), (address.password or "").encode())
        self._pages: dict[str, Annotation | None] = {}
        self._taxonomy = Taxonomy([])
        self._lineage = cache(lambda iri: _lineage(iri, self._taxonomy))
        self._next_check, self._next_lineages = 0.0, float("inf")

    def put(self, annotation: Annotation) -> None:
        self._pages[_key(annotation.url)] = annotation

    def remove(self, url: str) -> None:
        self._pages[_key(url)] = None

    def change_taxonomy(self, old: Taxonomy | None, new: Taxonomy) -> None:
        self._taxonomy = new
        self._lineage.cache_clear()
        self._mend_ancestors()

    def notes(self, names: Collection[str]) -> Notes:
        found = {name: note.get("value", "") for name, note in self._entries(list(names)).items()}
        if ALTERED in names and (started := time.monotonic()) >= self._next_check:
            found[ALTERED] = "yes" if self._is_altered() else ""
            self._next_check = started + _REST_PER_CHECK * (time.monotonic() - started)
        return found

    def commit(self, notes: Notes = NO_NOTES, held: Notes = NO_NOTES) -> None:
        check_notes(self, held, has_written=False)
        if self._pages:
            self._write_pages()
            check_notes(self, held, has_written=True)
        self._bulk(("index", self._ledger, {"_id": name}, {"value": value}) for name, value in notes.items())

    def clear(self) -> None:
        """Delete our documents. The index stays, with the user's own settings, fields and documents."""
        self._ask("PUT", self._ledger, "", _LEDGER, unless="resource_already_exists_exception")
        self._bulk([("delete", self._ledger, {"_id": FILLING}, None)])
        self._ask("PUT", self._index, "", {}, unless="resource_already_exists_exception")
        had_ours = self._delete(self._index, _OURS)
        self._delete(self._ledger, {"match_all": {}})
        held = self._mapping()
        if had_ours and self._held_size() is None and not self._search(self._index, {"size": 1})["hits"]["hits"]:
            # A write that met a deleted index has made it again, with types that OpenSearch guessed.
            self._ask("DELETE", self._index, "")
            self._ask("PUT", self._index, "", {}, unless="resource_already_exists_exception")
            held = {}
        # The user may have given a text field an analyzer.
        fields = {
            name: kind for name, kind in _FIELDS.items() if kind != _TEXT or name not in held.get("properties", ())
        }
        meta = held.get("_meta", {}) | {"passage_size": self._size}
        self._ask("PUT", self._index, "/_mapping", {"_meta": meta, "properties": fields})

    def tidy(self, *, leaving: bool) -> None:
        """Now and then, mend what a copy wrote under an older taxonomy before it was killed."""
        if time.monotonic() >= self._next_lineages:
            self._mend_ancestors()
        if leaving and self._is_altered():
            raise Overtaken(has_written=False)

    def close(self) -> None:
        self._http.close()

    def _write_pages(self) -> None:
        """The ledger lists a passage before it is written and until it is deleted, so a kill leaves none behind."""
        new = {key: dict(self._documents(key, page)) if page else {} for key, page in self._pages.items()}
        old = {key: set(entry.get("ids", ())) for key, entry in self._entries(list(new)).items()}
        pending = {key: {"ids": list(old[key].union(new[key])), "pending": True} for key in new}
        self._bulk(("index", self._ledger, {"_id": key}, entry) for key, entry in pending.items())
        self._write_passages({name: new[key].get(name) for key, entry in pending.items() for name in entry["ids"]})
        sums = {key: sum(each["webgloss"]["checksum"] for each in new[key].values()) for key in new}
        self._bulk(
            ("index", self._ledger, {"_id": key}, {"ids": list(new[key]), "checksum": sums[key]})
            if new[key]
            else ("delete", self._ledger, {"_id": key}, None)
            for key in new
        )
        self._pages = {}

    def _write_passages(self, documents: dict[str, dict[str, Any] | None]) -> None:
        self._bulk(
            ("update", self._index, {"_id": name}, {"doc": document, "doc_as_upsert": True})
            if document
            else ("delete", self._index, {"_id": name}, None)
            for name, document in documents.items()
        )
        self._refresh(self._index)

    def _documents(self, key: str, page: Annotation) -> Iterator[tuple[str, dict[str, Any]]]:
        for passage in passages_of(page, self._taxonomy, self._size):
            # OpenSearch adds up in floating point, where half a billion of these are still exact.
            checksum = crc32(json.encode(structs.replace(passage, ancestors=[]))) % 2**24 + 1
            ours = {"page": key, "checksum": checksum, "lineages": list(map(self._lineage, passage.entities))}
            yield passage.id, structs.asdict(passage) | {"webgloss": ours}

    def _mend_ancestors(self) -> None:
        self._next_lineages = time.monotonic() + _LINEAGE_SECONDS
        if self._held_size() is None:
            return  # it will be filled anew
        self._refresh(self._index)
        lineages: dict[str, Any] = {"size": 10 * _HITS, "sources": [{"it": {"terms": {"field": "webgloss.lineages"}}}]}
        while buckets := self._aggregate(self._index, {"composite": lineages})["buckets"]:
            held, lineages["after"] = [each["key"]["it"] for each in buckets], buckets[-1]["key"]
            if stale := [each for each in held if each != self._lineage(each.partition(" ")[2])]:
                self._rewrite_ancestors({"terms": {"webgloss.lineages": stale}})

    def _rewrite_ancestors(self, query: dict[str, Any]) -> None:
        def update(hit: Any) -> Action:
            entities = hit["_source"]["entities"]
            lineages = {"lineages": list(map(self._lineage, entities))}
            as_read = {"_id": hit["_id"], "if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
            fields = {"ancestors": ancestors_of(entities, self._taxonomy), "webgloss": lineages}
            return "update", self._index, as_read, {"doc": fields}

        search = {"query": query, "size": _HITS, "sort": "id", "_source": "entities", "seq_no_primary_term": True}
        while hits := self._search(self._index, search)["hits"]["hits"]:
            self._bulk(map(update, hits))
            search["search_after"] = hits[-1]["sort"]
        self._refresh(self._index)

    def _is_altered(self) -> bool:
        """Pages that are being written are left out, and a ledger that moves meanwhile gives no verdict."""
        if self._held_size() != self._size:
            return True
        before = total, pending, _ = self._tally()
        self._refresh(self._index)
        settled = {"bool": {"must_not": {"terms": {"webgloss.page": pending}}}}
        held = self._aggregate(self._index, {"sum": {"field": "webgloss.checksum"}}, settled)["value"]
        return held != total and len(pending) < _MOST_PENDING and self._tally() == before

    def _tally(self) -> tuple[float, list[str], float]:
        """The ledger's sum, its pending pages, and a number that any write to it changes."""
        self._refresh(self._ledger)
        sums = {name: {"sum": {"field": name}} for name in ("checksum", "_seq_no")}
        search = {"aggs": sums, "post_filter": {"term": {"pending": True}}, "size": _MOST_PENDING, "_source": False}
        found = self._search(self._ledger, search)
        total, moves = (found["aggregations"][name]["value"] for name in sums)
        return total, sorted(hit["_id"] for hit in found["hits"]["hits"]), moves

    def _held_size(self) -> int | None:
        """The size of the index's passages. None if it is missing, or we have not set it up."""
        return self._mapping().get("_meta", {}).get("passage_size")

    def _mapping(self) -> dict[str, Any]:
        found = self._ask("GET", self._index, "/_mapping", unless="index_not_found_exception")
        return next((each["mappings"] for each in found.values()), {})

    def _entries(self, ids: Sequence[str]) -> dict[str, dict[str, Any]]:
        """The ledger's documents as they are now, each empty if there is none."""
        found = self._ask("POST", self._ledger, "/_mget", {"ids": ids}).get("docs")
        if found is None:
            raise WebglossError(f"{self._address} does not answer as OpenSearch does: {_WRONG_ADDRESS}")
        for error in (each["error"] for each in found if "error" in each):
            if error.get("type") != "index_not_found_exception":
                raise self._refusal(403 if error.get("type") == "security_exception" else 503, error)
        return {each["_id"]: each.get("_source", {}) for each in found}

    def _aggregate(self, index: str, aggregation: dict[str, Any], query: Any = _OURS) -> Any:
        return self._search(index, {"size": 0, "query": query, "aggs": {"it": aggregation}})["aggregations"]["it"]

    def _search(self, index: str, search: dict[str, Any]) -> Any:
        return self._ask("POST", index, "/_search?allow_partial_search_results=false", search)

    def _refresh(self, index: str) -> None:
        if failures := self._ask("POST", index, "/_refresh").get("_shards", {}).get("failures"):
            raise TargetDown(self._address.quoting(failures[0].get("reason")))

    def _delete(self, index: str, query: dict[str, Any]) -> int:
        """Delete what matches, and return how much that was. Each request ends soon, however large the index is."""
        total = 0
        while True:
            self._refresh(index)
            done = self._ask("POST", index, "/_delete_by_query?conflicts=proceed&max_docs=100000", {"query": query})
            if not done["total"]:
                return total
            total += done["deleted"]

    def _bulk(self, actions: Iterable[Action]) -> None:
        """Send the actions, and again those that were put off, for as long as some get through."""
        lines = (
            b"".join(json.encode(line) + b"\n" for line in ({verb: {"_index": index, **options}}, document) if line)
            for verb, index, options, document in actions
        )
        for waiting in in_batches(lines, len, 10 * _HITS):
            tries = 0
            while failed := self._failures(waiting):
                tries = tries + 1 if len(failed) == len(waiting) else 1
                for error in failed.values():
                    if not isinstance(error, TargetDown) or tries > _TRIES:
                        raise error
                time.sleep(_FIRST_PAUSE * 2 ** (tries - 1))
                waiting = list(failed)

    def _failures(self, actions: list[bytes]) -> dict[bytes, WebglossError]:
        failed = {}
        for action, item in zip(actions, self._ask("POST", "", "_bulk", b"".join(actions))["items"], strict=True):
            [result] = item.values()
            is_outdated = result["status"] in (404, 409) and b"if_seq_no" in action.partition(b"\n")[0]
            if "error" in result and not is_outdated:
                failed[action] = self._refusal(result["status"], result["error"])
        return failed

    def _ask(self, method: str, index: str, path: str, body: Any = None, *, unless: str = "") -> Any:
        """The server's answer, which is empty for the error `unless`. Every request may be repeated."""
        is_bulk = isinstance(body, bytes)
        with reaching(self._address, _WRONG_ADDRESS):
            answer = self._http.request(
                method,
                f"{self._server}/{quote(index, safe='')}{path}",
                data=body if is_bulk or body is None else json.encode(body),
                headers={"Content-Type": "application/x-ndjson" if is_bulk else "application/json"},
                timeout=(6 * CONNECT_SECONDS if is_bulk else CONNECT_SECONDS, ANSWER_SECONDS),  # it bounds sending too
                allow_redirects=False,
            )
        try:
            found = json.decode(answer.content, type=dict[str, Any])
        except (DecodeError, UnicodeError):
            found = {}
        if answer.status_code < 300:
            return found
        error = found["error"] if isinstance(found.get("error"), dict) else {"reason": answer.reason}
        if error.get("type") == unless:
            return {}
        raise self._refusal(answer.status_code, error)

    def _refusal(self, status: int, error: dict[str, Any]) -> WebglossError:
        cause = self._address.quoting(f"{status} {error.get('reason')}")
        if may_pass(status) or error.get("type") in _PASSING:
            return TargetDown(cause)
        cure = CURES.get(status, "mend that, or name a new index" if "type" in error else _WRONG_ADDRESS)
        return WebglossError(f"{self._address} refused a request ({cause}): {cure}")


def _lineage(iri: str, taxonomy: Taxonomy) -> str:
    """An entity with a digest of its ancestors, by which passages are found whose concept has moved."""
    return f"{_key(' '.join(ancestors_of([iri], taxonomy)))[:8]} {iri}"


def _key(text: str) -> str:
    return digest(text.encode())[:32]
