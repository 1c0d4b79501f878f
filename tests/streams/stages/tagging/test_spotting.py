import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webgloss.streams.stages.tagging.context import sides

TABLE = """label
New York
New York Times
Zürich
McDonald's
Coca-Cola
C++
AT&T
climate change
heat pump
Shell
1984
東京
서울
กรุงเทพ
Gießen
Москва
"""


@pytest.fixture(scope="module")
def tagger(tagger_of):
    return tagger_of(TABLE)


def spotted(tagger, text):
    return [text[spot.start : spot.end] for spot in tagger.spot(text)]


@pytest.mark.parametrize(
    "written",
    [
        *("New York Times", "New\u00a0York", "New   York", "NEW YORK", "Zu\u0308rich", "Zü\u00adrich", "Zurich"),
        *("McDonald’s", "Coca Cola", "Coca\u2011Cola", "C++", "AT&T", "Climate Change", "heat pumps", "GIESSEN"),
        *("Москва", "Ｓｈｅｌｌ", unicodedata.normalize("NFD", "서울")),
    ],
)
def test_a_label_is_found_as_pages_write_it_with_exact_offsets(tagger, written):
    assert spotted(tagger, f"😀 ﬁne cafe\u0301\u00ad, ({written}) too") == [written]


@pytest.mark.parametrize(
    "text", ["Shellfish", "a sea shell", "in 1984", "New\nYork", "C+", "Shell_2", "Shel\u00adlac", "서운", "", " \n"]
)
def test_what_is_no_label_is_not_spotted(tagger, text):
    assert spotted(tagger, text) == []


def test_scripts_without_spaces_need_no_boundary(tagger, names):
    assert names(tagger, "私は東京に行きます。서울에서 ไปกรุงเทพวันนี้ 和Shell公司") == ["東京", "서울", "กรุงเทพ", "Shell"]


def test_a_trailing_accent_belongs_to_the_spot(tagger_of):
    assert spotted(tagger_of("label\nNestlé"), "Nestle\u0301 and Nestlé™") == ["Nestle\u0301", "Nestlé"]


def test_the_context_is_ten_words_each_side(tagger):
    before, after = " ".join(f"b{n}," for n in range(15)), " ".join(f"a{n}" for n in range(15))
    text = f"{before} Shell {after}"
    left, _, right = sides(text, tagger.spot(text)[0])
    assert (left.split(), right.split()) == (before.split()[5:], after.split()[:10])


def test_a_huge_word_stays_out_of_the_context(tagger):
    (spot,) = tagger.spot("x" * 2_000_000 + " Shell " + "é" * 1_000_000)
    assert (spot.start, spot.context_end - spot.context_start) == (2_000_001, 605)


def test_a_long_page_of_mentions_loses_none_between_its_pieces(tagger):
    text = "New York Times, " * 21_000
    assert [mention.start for mention in tagger.link(text, tagger.spot(text))] == list(range(0, len(text), 16))


@given(st.lists(st.sampled_from([*TABLE.split("\n"), " ", "\n", "the ", "\ud800", "(NYT)"]) | st.text(max_size=3)))
def test_mentions_of_any_text_are_ordered_and_apart(tagger, pieces):
    text = "".join(pieces)
    spots = tagger.spot(text)
    assert all(0 <= s.context_start <= s.start < s.end <= s.context_end <= len(text) for s in spots)
    edges = [edge for mention in tagger.link(text, spots) for edge in (mention.start, mention.end)]
    assert edges == sorted(edges)
