import os
import shutil
from datetime import UTC, datetime

import pytest

from support.browsing import Bureau, browser, open_tab  # noqa: F401
from support.commands import EXAMPLES, QUICK, Webgloss
from support.sites import Site

HOSTILE = """<meta property="article:published_time" content="2024-02-10">
<title>=1+1 &lt;script&gt;window.hacked = 1&lt;/script&gt;</title>
<p>A trip to Brazil &lt;img src=x onerror="window.hacked = 1"&gt; &lt;/textarea&gt; went well.</p>
<script>document.title = "hacked"; window.hacked = 1</script>"""


def write(file, text, day):
    file.write_text(text, "utf-8")
    os.utime(file, (moment := datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp(), moment))


@pytest.fixture(scope="session")
def seeded_site():
    site = Site({"/": "<title>Seed</title><p>Hello.", "/lodge": (EXAMPLES / "site" / "lodge.html").read_text("utf-8")})
    yield site
    site.close()


@pytest.fixture(scope="session")
def bureau(tmp_path_factory, private_cache, seeded_site):
    """The sample site, a page with two versions, a hostile page, one crawled host, and two models."""
    user = Webgloss(tmp_path_factory.mktemp("bureau"))
    site = shutil.copytree(EXAMPLES / "site", user.folder / "site")
    write(site / "trip.html", "<title>Trip</title><p>Our notes.<p>We flew to Brazil in May.", "2024-01-10")
    write(site / "hostile.html", HOSTILE, "2024-02-10")
    user("ingest", site, "--base-url", "https://example.org/", *QUICK)
    write(site / "trip.html", "<title>Trip</title><p>Our notes.<p>We drove to Coventry in May.", "2024-03-10")
    user("ingest", site, "--base-url", "https://example.org/", *QUICK)
    user.crawl(seeded_site.url)
    taxonomy = user.folder / "taxonomy.csv"
    taxonomy.write_text(f"{(EXAMPLES / 'taxonomy.csv').read_text()}https://example.org/id/lodge,Reed Bank Lodge,,,\n")
    user("replay", "--taxonomy", taxonomy, "--workers", 1)
    yield Bureau(user, "--max-page-bytes", 2_000_000)
    user.close()


@pytest.fixture
def new_bureau(webgloss):
    return lambda *options: Bureau(webgloss, *options)
