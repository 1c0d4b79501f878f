"""Whether two pages are one text, or two texts in one template."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import cached_property

from ..schemas.records import Annotation
from ..schemas.urls import site_of
from ..streams.stages.tagging.spotting.folding import Folded

# A shorter text is a notice or a stub more often than a document.
_SHORT_WORDS = 50
# One changed word leaves a line of this length a shingle in four.
_PASSAGE_WORDS = 6
_PASSAGE_SHARED = 0.25
_OWN_PASSAGES_SHARE = 0.1
_OWN_SUBJECT_SHARE = 0.005


class Wording:
    """A page's text as words, without case, accents or punctuation."""

    def __init__(self, page: Annotation) -> None:
        self.page = page
        self.site = site_of(page.url)
        self.lines = [words for line in Folded(page.text).text.split("\n") if (words := _words(line))]
        self.words = [word for line in self.lines for word in line]
        self.shingles = set(_shingles(self.words))

    @cached_property
    def line_keys(self) -> list[int]:
        return [hash((self.site, *line)) for line in self.lines]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.words)

    @cached_property
    def title(self) -> list[str]:
        return _words(Folded(self.page.title or "").text)

    @cached_property
    def subject(self) -> set[str]:
        """The words of its title and of its mentions."""
        names = " ".join({self.page.text[mention.start : mention.end] for mention in self.page.mentions})
        return {*self.title, *_words(Folded(names).text)}


def similarity(one: Wording, other: Wording) -> float:
    """The Jaccard index of their runs of three words."""
    shared = len(one.shingles & other.shingles)
    return shared / (len(one.shingles) + len(other.shingles) - shared)


def share_only_a_template(one: Wording, other: Wording, boilerplate: Container[int]) -> bool:
    """Whether two similar pages are different texts. `boilerplate` has the keys of a site's repeated lines."""
    if min(len(one.words), len(other.words)) < _SHORT_WORDS:
        if one.title != other.title:
            return True
        if one.site == other.site:
            return one.words != other.words
    if one.site != other.site:
        return False
    # An edit adds, drops or rewords. In a template, each page has something that the other lacks.
    both_ways = ((one, other), (other, one))
    return all(_has_own_subject(*pair) for pair in both_ways) or all(
        _has_own_passages(*pair, boilerplate) for pair in both_ways
    )


def _has_own_subject(page: Wording, other: Wording) -> bool:
    """Whether its title or mentions have words that the other page lacks, such as another town's name."""
    uses = sum(page.counts[word] for word in page.subject if word not in other.counts)
    return uses >= _OWN_SUBJECT_SHARE * len(page.words)


def _has_own_passages(page: Wording, other: Wording, boilerplate: Container[int]) -> bool:
    own = shared = 0
    for line, key in zip(page.lines, page.line_keys, strict=True):
        if len(line) >= _PASSAGE_WORDS and key not in boilerplate:
            found = [shingle in other.shingles for shingle in _shingles(line)]
            if sum(found) < _PASSAGE_SHARED * len(found):
                own += len(line)
            else:
                shared += len(line)
    return own > min(shared, _OWN_PASSAGES_SHARE * len(page.words))


def _words(folded: str) -> list[str]:
    return [token for token in folded.split() if len(token) > 1 or token.isalnum()]


def _shingles(words: Sequence[str]) -> Iterator[str]:
    return map(" ".join, zip(words, words[1:], words[2:], strict=False))
