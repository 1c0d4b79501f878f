"""What the visitors of one run share."""

import asyncio

from ..schemas.crawling import Target
from ..schemas.models import digest
from ..schemas.records import Page
from .fetching.documents import DocumentProcess
from .fetching.fetching import Fetcher
from .frontier.signatures import Signature
from .rendering.rendering import Renderer


class Tools:
    """The fetcher, the browser and the process that opens documents. The last two start on first use."""

    def __init__(self, fetcher: Fetcher) -> None:
        self.fetcher, self.renderer = fetcher, Renderer(fetcher)
        self._documents, self._turn = DocumentProcess(), asyncio.Lock()

    async def document_signature(self, page: Page, known: Target) -> Signature:
        """The signature of a document's text, since servers may make its bytes anew each time, or else of those."""
        content_hash = digest(page.content)[:32]
        if known.fingerprint and content_hash == known.content_hash:
            return Signature(known.fingerprint, known.head or "", known.sketch, content_hash)
        async with self._turn:
            try:
                found = await asyncio.to_thread(self._documents.signature, page)
            except asyncio.CancelledError:
                self._documents.close()  # or the next caller would get this one's answer
                self._documents = DocumentProcess()
                raise
        return (found or Signature(content_hash, ""))._replace(content_hash=content_hash)

    async def close(self) -> None:
        self._documents.close()
        await self.renderer.close()
