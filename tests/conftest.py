import os
import re
import shutil

import pytest
from hypothesis import settings

from support.commands import ROOT, Webgloss
from support.sites import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["WEBGLOSS_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def new_webgloss(tmp_path):
    """Makes users who each have their own folder."""
    users = []
    yield lambda: users.append(Webgloss(tmp_path / f"user-{len(users)}")) or users[-1]
    for user in users:
        user.close()


@pytest.fixture
def webgloss(new_webgloss):
    return new_webgloss()


@pytest.fixture(scope="session")
def later_release(tmp_path_factory):
    """The environment for a copy of the package whose stage code is one higher."""
    folder = tmp_path_factory.mktemp("later")
    shutil.copytree(ROOT, folder / "webgloss", ignore=shutil.ignore_patterns(".*", "tests", "docs", "build"))
    models = folder / "webgloss" / "schemas" / "models.py"
    models.write_text(re.sub(r"(?m)^(\w+_CODE = )", r"\g<1>1 + ", models.read_text("utf-8")), "utf-8")
    return {"PYTHONPATH": str(folder)}


@pytest.fixture
def new_site():
    sites = []
    yield lambda *arguments, **options: sites.append(Site(*arguments, **options)) or sites[-1]
    for site in sites:
        site.close()
