from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webgloss.document.gist import gist
from webgloss.schemas.records import Annotation
from webgloss.schemas.timestamps import now
from webgloss.streams.stages import passages
from webgloss.streams.stages.news import news_between

FILLER = " ".join(f"word{n}" for n in range(300))


def changed_passages(old, new):
    blocks = [passages.blocks_of(text) for text in (old, new)]
    return passages.changed_passages(*blocks, *(Counter(gist(block.text) for block in each) for each in blocks))


def marked(block):
    return block and [block.text[start:end] for start, end in block.marks]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Tent\n$10\nIn stock", "Tent\n$12\nIn stock", [(["$10"], ["$12"])]),
        ("We work with Acme today.", "Hello\nWe work with Globex today.", [(None, ["Hello"]), (["Acme"], ["Globex"])]),
        ("It is for sale.", "It is not for sale.", [([""], ["not"])]),
        ("価格は千円です。", "価格は万円です。", [(["千"], ["万"])]),
        ("One\nTwo", "One", [(["Two"], None)]),
    ],
)
def test_the_changed_words_are_marked(old, new, expected):
    assert [(marked(each.before), marked(each.after)) for each in changed_passages(old, new)] == expected


def test_a_change_late_in_a_long_block_survives_shortening():
    (passage,) = changed_passages(f"{FILLER} costs $10 {FILLER}", f"{FILLER} costs $12 {FILLER}")
    short = passage.after.shortened(200)
    assert (marked(short), short.text[0], short.text[-1]) == (["$12"], "…", "…")
    assert len(short.text) < 200


def test_a_rewrite_shows_both_sides_from_its_start():
    old, new = ("\n".join(" ".join(f"{side}{n}x{k}" for k in range(9)) for n in range(60)) for side in "ab")
    assert [bool(each.before and each.after) for each in changed_passages(old, new)] == [True] * 60


def test_a_text_too_long_to_align_still_shows_just_its_changes():
    blocks = [f"Line {n}" for n in range(6000)]
    edited = ["Top", *blocks[:3000], *["Inserted"] * 30, *blocks[3000:], "End"]
    old, new = (Annotation(url="", fetched_at=now(), text="\n".join(each)) for each in (blocks, edited))
    assert len(news_between(old, new)) == 32


@given(*[st.lists(st.text("ab \n", max_size=12)).map("\n".join)] * 2)
def test_what_is_not_marked_is_the_same(old, new):
    found = changed_passages(old, new)

    def unmarked(text, blocks):
        gone = {block.start + n for block in blocks if block for start, end in block.marks for n in range(start, end)}
        return [letter for n, letter in enumerate(text) if n not in gone and not letter.isspace()]

    assert unmarked(old, [each.before for each in found]) == unmarked(new, [each.after for each in found])
