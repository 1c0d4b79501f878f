import pytest

from webgloss.crawler.frontier.traps import skeleton


@pytest.mark.parametrize(
    ("address", "year", "is_alike"),
    [
        ("/calendar?month={}-{}", 2099, True),
        ("/events/{}/{}", 2099, True),
        ("/calendar?year={}&month={}", 1950, True),
        ("/calendar?month={}-{}", 2025, False),
        ("/archive/{}/{}", 1950, False),
    ],
)
def test_far_off_months_are_alike_whatever_else_the_page_says(address, year, is_alike):
    pages = (("01", "Our tip: take the train."), ("02", "Did you know that owls hunt by ear?"))
    assert (
        len({skeleton("https://a.example" + address.format(year, month), text) for month, text in pages}) == 1
    ) == is_alike
