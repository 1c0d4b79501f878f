import pytest

from support.commands import QUICK
from webgloss.pipeline.causes import in_words
from webgloss.schemas.errors import Refusal, WebglossError


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (WebglossError("/a gave no page (http-503)"), "/a could not be fetched: the site answered with status 503, Service Unavailable."),
        (WebglossError("/time-out gave no page (the last request failed: connection-refused)"), "/time-out could not be fetched: the last request failed: no server answers there."),
        (Refusal("too-deep", "elements nest more than 9 deep"), "The page could not be read: elements nest more than 9 deep."),
        (Refusal("not-html", "image/png"), "The page could not be read: this is not a web page (image/png)."),
    ],
)  # fmt: skip
def test_causes_in_words(error, words):
    assert in_words(error) == words


def test_annotate_tells_of_a_missing_page_in_words(webgloss, new_site):
    url = f"{new_site({}).url}/nowhere"
    result = webgloss("annotate", url, *QUICK[:4], check=False)
    told = f"webgloss: {url} could not be fetched: the site has no page at this address.\n"
    assert (result.returncode, result.stdout, result.stderr) == (1, "", told)
