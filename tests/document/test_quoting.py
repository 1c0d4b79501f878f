import pytest

from webgloss.document.quoting import sentence


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rained. Dr. J. Lee left Acme Inc. in May. Then it stopped.", "Dr. J. Lee left Acme Inc. in May."),
        ("Heading\nAcme costs $3.50\nNext", "Acme costs $3.50"),
        ("“Why?” Acme asked. Nobody knew.", "Acme asked."),
        ("雨だ。Acmeが来た。晴れた。", "Acmeが来た。"),
        ("a" * 600 + " Acme", "…" + "a" * 499 + " Acme"),
    ],
)
def test_the_sentence_around_a_span(text, expected):
    start = text.index("Acme")
    assert sentence(text, start, start + 4) == expected
