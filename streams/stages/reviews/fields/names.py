"""People and organizations in reviews: from bylines, a spaCy model and the taxonomy."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from .....schemas.errors import WebglossError
from .....schemas.extras import install_hint
from .....schemas.reviews import Findings, Name, Review
from ..vocabulary import pattern

if TYPE_CHECKING:
    from ...tagging.tagger import Tagger

_Kind = Literal["Person", "Organization"]
_ENTITY_KINDS: dict[str, _Kind] = {"PERSON": "Person", "PER": "Person", "ORG": "Organization"}
_LONGEST_TAGGED = 30_000


def require_ner(model: str) -> None:
    """Load the spaCy `model` now, so that a missing one stops the command before any page is read."""
    _load(model)


@cache
def _load(model: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise WebglossError(f"--ner needs spaCy: {install_hint('ner')}") from None
    try:
        language = spacy.load(model, exclude=["tagger", "morphologizer", "parser", "attribute_ruler", "lemmatizer"])
    except (OSError, ValueError, ImportError, AttributeError, TypeError):
        raise WebglossError(f"spaCy cannot load the model {model!r}: run `python -m spacy download {model}`") from None
    if not {"ner", "entity_ruler"} & set(language.pipe_names):
        raise WebglossError(f"the spaCy model {model!r} does not tag names: use one that does, such as en_core_web_sm")
    return language


def find_names(reviews: Sequence[Review], model: str | None) -> tuple[Name, ...]:
    """Each review's author, and with a `model` the names in all the bodies, tagged in one batch."""
    authors = ((index, review.author) for index, review in enumerate(reviews))
    names = [Name(author, "Person", index) for index, author in authors if author and not _is_anonymous(author)]
    if model and reviews:
        tagged = _load(model).pipe(review.body[:_LONGEST_TAGGED] for review in reviews)
        for index, body in enumerate(tagged):
            names += [
                Name(entity.text.strip().removesuffix("'s").removesuffix("’s"), _ENTITY_KINDS[entity.label_], index)
                for entity in body.ents
                if entity.label_ in _ENTITY_KINDS
            ]
    return _distinct(names)


def with_taxonomy_names(findings: Findings, tagger: "Tagger") -> tuple[Name, ...]:
    """The names found so far, and the taxonomy's people and organizations that the bodies mention."""
    names = list(findings.names)
    for index, review in enumerate(findings.reviews):
        for mention in tagger.link(review.body, tagger.spot(review.body)):
            if kind := _kind_of(mention.iri, tagger):
                names.append(Name(review.body[mention.start : mention.end], kind, index))
    return _distinct(names)


def _kind_of(iri: str, tagger: "Tagger") -> _Kind | None:
    """Whether an entity is a person or an organization, by the labels of its ancestors."""
    for ancestor in tagger.taxonomy.ancestors(iri):
        label = tagger.taxonomy.label(ancestor)
        if pattern("<people>").fullmatch(label):
            return "Person"
        if pattern(r"(?:\w+\s)?<organizations>").fullmatch(label):
            return "Organization"
    return None


def _is_anonymous(author: str) -> bool:
    return pattern("<anonymous>").fullmatch(author) is not None


def _distinct(names: Iterable[Name]) -> tuple[Name, ...]:
    """One entry for each name and review, the first kind standing."""
    first: dict[tuple[int, str], Name] = {}
    for name in names:
        first.setdefault((name.review, name.name), name)
    return tuple(sorted((name for name in first.values() if name.name), key=lambda name: name.review))
