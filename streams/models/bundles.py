"""A model with all that it takes to run it."""

from dataclasses import dataclass, replace

from ...schemas.errors import WebglossError
from ...schemas.models import FILTER_CODE, TAGGING_CODE, Model
from ..storage.storage import Storage
from .annotators import AnnotatorCode
from .registry import Registry, read_part


@dataclass(frozen=True)
class Bundle:
    """A model with its parts. `annotators` is the code that this machine has, which may be less than it needs."""

    model: Model
    taxonomy: bytes
    learned: bytes | None = None
    annotators: tuple[AnnotatorCode, ...] = ()

    def upgraded(self) -> "Bundle":
        return replace(self, model=self.model.upgraded())

    def check_code(self) -> None:
        if self.model.code != (FILTER_CODE, TAGGING_CODE):
            raise WebglossError(
                f"model {self.model.id} needs stage code {self.model.filter_code}.{self.model.tagging_code}, and this"
                f" webgloss has {FILTER_CODE}.{TAGGING_CODE}: run one release everywhere, then `webgloss replay`"
            )

    def check_annotators(self) -> None:
        present = {code.spec for code in self.annotators}
        for spec in self.model.annotators:
            if spec not in present:
                raise WebglossError(
                    f"model {self.model.id} needs the annotator {spec.name!r} with code {spec.code[:12]}, which is"
                    f" not here: give --annotator FILE.py:{spec.name} with the same code"
                )


def read_bundle(storage: Storage, model: str) -> Bundle:
    spec = Registry.read(storage.log).spec(model)
    parts = [read_part(storage.log, part) for part in spec.parts]
    if not parts[0] or None in parts:
        raise WebglossError(f"model {model} has lost its bundle: run `webgloss replay --taxonomy FILE`")
    return Bundle(spec, parts[0], parts[1] if spec.learned else None, kept_annotators(storage, spec))


def kept_annotators(storage: Storage, model: Model) -> tuple[AnnotatorCode, ...]:
    kept = (storage.settings.get(f"annotator:{wanted.code}", AnnotatorCode) for wanted in model.annotators)
    return tuple(filter(None, kept))


def keep_annotators(storage: Storage, annotators: tuple[AnnotatorCode, ...]) -> None:
    """Store the annotators' code in the workspace, so that a model still runs after its files are edited."""
    for code in annotators:
        storage.settings.set(f"annotator:{code.spec.code}", code)
