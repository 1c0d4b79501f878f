from datetime import UTC, datetime
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from webgloss.schemas.linking import Mention
from webgloss.schemas.records import Annotation
from webgloss.sinks.search.clauses import Entities, Near, Words
from webgloss.sinks.search.matching import PageMatcher

X, Y = Entities("X", "entity"), Entities("Y", "entity")
TERMS = {"a": Words(("a",)), "ab": Words(("a", "b")), "X": X, "Y": Y}


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from("abcXY"), max_size=14),
    st.sampled_from([" ", " — ", "\n" + "." * 90]),
    st.tuples(*[st.sampled_from(["a", "ab", "X", "Y"])] * 2),
    st.integers(1, 4),
)
def test_near_agrees_with_counting_words(words, gap, names, distance):
    starts = [number * (1 + len(gap)) for number in range(len(words))]
    mentions = tuple(Mention(at, at + 1, word, word, 1) for at, word in zip(starts, words, strict=True) if word in "XY")
    page = Annotation(url="", fetched_at=datetime.now(UTC), text=gap.join(words), mentions=mentions)
    places = [[(n, n + len(name)) for n in range(len(words)) if "".join(words[n:]).startswith(name)] for name in names]
    expected = any(0 <= max(b[0] - a[1], a[0] - b[1]) < distance for a, b in product(*places))
    matcher, near = PageMatcher(page, {X: {"X"}, Y: {"Y"}}), Near(*map(TERMS.get, names), distance)
    assert matcher.has(near) == any(matcher.pairs(near)) == expected
