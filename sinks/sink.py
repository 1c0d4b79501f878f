"""What every sink does."""

from typing import Protocol

from ..schemas.records import Annotation
from ..taxonomy.taxonomy import Taxonomy


class Sink(Protocol):
    """A store that is kept equal to the current view.

    Any call may be repeated: after a kill, all that followed the last `commit` is done again. A sink rebuilds by
    being given the whole view while it is empty.
    """

    def put(self, annotation: Annotation) -> None:
        """Store a record in place of any that its URL has."""

    def remove(self, url: str) -> None:
        """Remove the URL's record, if there is one."""

    def change_taxonomy(self, old: Taxonomy | None, new: Taxonomy) -> None:
        """Store the `new` taxonomy. `old` is the one that the store holds, where that is known."""

    def commit(self) -> None:
        """Save all changes, and let readers see them."""

    def close(self) -> None: ...
