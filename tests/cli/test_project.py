from pathlib import Path

import click
import pytest

from support.mailing import write_project
from webgloss.cli.main import webgloss as commands
from webgloss.cli.project import default_map
from webgloss.pipeline.watch.project import parse_project
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.errors import WebglossError
from webgloss.streams.models.recipes import active_recipe

SOURCE = '[[source]]\nurl = "localhost"\n'


def defaults(text):
    return default_map(click.Context(commands), parse_project(text))


def test_keys_are_read_as_people_spell_them():
    found = defaults(
        'Allow_Private = true\nno-sitemaps = true\nallow-hosts = "a.test"\ntaxonomies = "a.csv"\ndelay = "2s"\n'
        'topic_prefix = "t."\nhost = "::1"\ntoken = "${UNSET_TOKEN}"\n[report]\nperiod = "week"\n'
    )
    wanted = {"allow_private": True, "sitemaps": False, "allow_hosts": ["a.test"], "delay": "2.0", "prefix": "t."}
    assert wanted.items() <= found["crawl"].items()
    assert (found["taxonomy"]["files"], found["report"]["period"]) == (["a.csv"], "week")
    assert found["serve"]["host"] == "::1"
    assert found["prune"] == found["mine"]["rank"] == {"prefix": "t."}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('taxonomi = "a.csv"', "`taxonomi`: there is no such key. The nearest is `taxonomy`"),
        ('[[sorce]]\nurl = "localhost"', "`sorce`: there is no such key. The nearest is `source`"),
        (SOURCE + 'evry = "1h"', "source 1, `evry`: there is no such key here. The nearest is `every`"),
        (SOURCE + "every = 6", "source 1, `every`: '6' is not a duration"),
        (SOURCE + "depth = -1", "source 1, `depth`: -1 is no number of links"),
        (SOURCE + 'select = "#a >"', "source 1, `select`: invalid CSS selector"),
        (SOURCE + 'ignore = ["("]', "source 1, `ignore`: '(' is not a regular expression"),
        (SOURCE + 'ignore = ["\\d+"]', "line 3, column 14): put text that has a backslash in 'single quotes'"),
        (SOURCE + SOURCE, "two sources have the `url` http://localhost/"),
        ('[[alert]]\nname = "a"', "alert 1, `to`: it is missing"),
        ('workers = "many"', "`workers`: 'many' is not a valid integer"),
        ("yes = true", "`yes`: it is an option of one command: put it under [prune]"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(WebglossError) as error:
        defaults(text)
    assert message in str(error.value)


def test_the_command_line_wins_and_a_moved_folder_has_its_own_list(webgloss, tmp_path):
    write_project(webgloss, '[[alert]]\nto = "nosuch://s3cr3t"\n', "min-score = 0.3\n")
    (webgloss.folder / "page.html").write_text("<p>Zorvex is here.")
    webgloss("ingest", "page.html", "--min-score", 0.1)
    error = webgloss.error("run", "--once")
    assert "`to`: address 1 is none that Apprise knows" in error and "s3cr3t" not in error
    moved = webgloss.folder.rename(tmp_path / "moved")
    recipe = active_recipe(Workspace(moved / "webgloss-data").storage)
    assert (recipe.bundle.model.link.min_score, recipe.bundle.model.filter.name) == (0.1, "none")
    assert list(map(Path, recipe.sources.taxonomy)) == [moved.resolve() / "names.csv"]
