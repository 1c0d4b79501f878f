from hypothesis import given
from hypothesis import strategies as st

from webgloss.streams.stages.tagging.spotting.folding import Folded
from webgloss.streams.stages.tagging.spotting.phrases import Phrases

WORDS = st.sampled_from(["a", "b", "ab", "ba", "A", "ß", "ss", ".", "東", "x" * 300])


@given(st.lists(st.lists(WORDS, max_size=4), min_size=1, max_size=8), st.lists(WORDS, max_size=20))
def test_finds_what_comparing_every_run_of_words_finds(phrases, words):
    def plain(run):
        return [word.casefold() for word in run]

    expected = {
        (index, first, first + len(phrase) - 1)
        for index, phrase in enumerate(phrases)
        for first in range(len(words))
        if phrase and plain(words[first : first + len(phrase)]) == plain(phrase)
    }
    table = Phrases([" ".join(phrase) for phrase in phrases])
    matches = zip(*table.find(Folded(" ".join(words))), strict=True)
    assert {(index, first, last) for key, first, last in matches for index in table.with_key(key)} == expected
