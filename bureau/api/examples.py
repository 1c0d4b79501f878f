"""A command to paste for each call of the API, on the workspace's own pages and names."""

import shlex
from itertools import islice
from xml.sax.saxutils import quoteattr

from pyoxigraph import Literal

from ...sinks.view.counts import top_entities
from ...sinks.view.lookups import urls_mentioning
from ..backend import Backend

_OPENING = "We read about "
_TRIED = 50


class Examples:
    """The `curl` commands that `/docs` shows."""

    def __init__(self, backend: Backend, address: str) -> None:
        self._address, self._has_token = address, bool(backend.settings.token)
        tagger = backend.tagger()
        iris = (
            *(each.key for each in top_entities(backend.archive, _TRIED)),
            *islice(tagger.taxonomy.concepts, _TRIED),
        )
        texts = {iri: f"{_OPENING}{tagger.taxonomy.label(iri)} today." for iri in iris}
        iri = next((iri for iri, text in texts.items() if tagger.link(text, tagger.spot(text))), iris[0])
        label, text = tagger.taxonomy.label(iri), texts[iri]
        url = next(iter(urls_mentioning(backend.archive, iri)), "https://example.org/")
        spot = f'<surfaceForm name={quoteattr(label)} offset="{len(_OPENING)}"/>'
        context = "<http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#isString>"
        self._fields = {
            "/api/annotations": f"url={url}",
            "/api/history": f"url={url}",
            "/api/mentions": f"entity={iri}",
            "/api/search": f"q=entity:<{iri}>",
            "/api/names": f"start={label[:3]}",
            "/api/counts": "by=top",
            "/changes.atom": f"q=entity:<{iri}>",
            "/sparql": "query=SELECT ?page ?entity { ?page schema:mentions ?entity } LIMIT 5",
            **dict.fromkeys(("/rest/annotate", "/rest/spot", "/rest/candidates"), f"text={text}"),
            "/rest/disambiguate": f"text=<annotation text={quoteattr(text)}>{spot}</annotation>",
        }
        self._bodies = {
            "/api/annotate": ("text/plain", text),
            "/nif": ("text/turtle", f"<urn:example:1> {context} {Literal(text)} ."),
        }

    def command(self, method: str, path: str) -> str:
        words = [self._address + path]
        if field := self._fields.get(path):
            words += ["--get"] * (method == "get") + ["--data-urlencode", field]
        elif body := self._bodies.get(path):
            words += ["-H", f"Content-Type: {body[0]}", "--data-binary", body[1]]
        token = ' -H "Authorization: Bearer $WEBGLOSS_TOKEN"' if self._has_token and path != "/health" else ""
        return f"curl{token} {shlex.join(words)}"
