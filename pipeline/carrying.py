"""Carrying records over to a new model, where an edit to the taxonomy cannot have changed them."""

import logging
from collections.abc import Callable
from functools import lru_cache

from msgspec import structs

from ..schemas.models import Model
from ..schemas.records import Text
from ..schemas.topics import ANNOTATIONS, SPOTS, TEXTS
from ..streams.models.registry import Registry
from ..streams.storage.log import Version
from .workspace import Workspace
from .writer import Requeue

_VERSIONS_PER_TRANSACTION = 2000

logger = logging.getLogger(__name__)


class Carrier:
    """A way into the embedded stages for only those versions whose records could differ from the active ones."""

    def __init__(self, workspace: Workspace, requeue: Requeue) -> None:
        self._archive, self._log, self._requeue = workspace.archive, workspace.log, requeue
        self._test_for = lru_cache(1)(self._make_test)

    def requeue(self, versions: list[Version], model: Model) -> list[Version]:
        registry = Registry.read(self._log)
        old = registry.spec(registry.active) if versions and registry.active else None
        if not (old and (affects := self._test_for(old, model))):
            return self._requeue(versions, model)
        for start in range(0, len(versions), _VERSIONS_PER_TRANSACTION):
            batch = versions[start : start + _VERSIONS_PER_TRANSACTION]
            same = {version for version in batch if self._stays(version, old, affects)}
            self._requeue([version for version in batch if version not in same], model)
            self._log.carry_over(sorted(same), old.id, model.id)
            logger.debug("carried %s of %s versions over to model %s", len(same), len(batch), model.id)
        return versions

    def _make_test(self, old: Model, new: Model) -> Callable[[Text], bool] | None:
        """None unless the two differ only by an edit that leaves most pages alone."""
        if old.taxonomy == new.taxonomy or structs.replace(old, taxonomy=new.taxonomy) != new:
            return None
        from ..streams.stages.edits import TaxonomyEdit

        edit = TaxonomyEdit(self._archive.taxonomy_part(old.taxonomy), self._archive.taxonomy_part(new.taxonomy))
        return None if edit.is_global else edit.affects

    def _stays(self, version: Version, old: Model, affects: Callable[[Text], bool]) -> bool:
        log = self._log
        if not (log.position(SPOTS, version, old.id) and log.position(ANNOTATIONS, version, old.id)):
            return False
        if old.annotators and log.record(ANNOTATIONS, version, old.id).annotator_failures:
            return False  # a time-out may not happen again
        text = log.record(TEXTS, version, old.filter_id)
        return text is not None and not affects(text)
