"""What the user says about how to read taxonomy files."""

from msgspec import Struct

from ..schemas.errors import WebglossError
from .languages import primary_language


class TaxonomyOptions(Struct, frozen=True, omit_defaults=True):
    """`languages` are those of the labels that are matched; untagged labels are in the first."""

    popularity: str | None = None
    label_column: str | None = None
    encoding: str | None = None
    languages: tuple[str, ...] = ()
    display_language: str | None = None
    branches: tuple[str, ...] = ()

    def check(self) -> None:
        for tag in filter(None, (*self.languages, self.display_language)):
            if not primary_language(tag):
                raise WebglossError(f"{tag!r} is no language tag: write one such as en, de or pt-BR.")

    @property
    def shown_language(self) -> str:
        """The language of the labels and descriptions to show, or "" if the user has not chosen one."""
        return primary_language(self.display_language or next(iter(self.languages), None))
