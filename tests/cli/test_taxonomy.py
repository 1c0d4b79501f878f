import json

from support.sites import html

TOPICS = "Topic;Owner\npage;a\ncrème brûlée;a\nheat pump;b\nbread;b\nrock art;b\n".encode("cp1252")


def test_a_vocabulary_is_checked_with_the_option_that_its_error_suggests(webgloss, tmp_path):
    (file := tmp_path / "topics.csv").write_bytes(TOPICS)
    assert "--label-column 'Topic'" in webgloss.error("taxonomy", file)
    options = ("--label-column", "Topic", "--language", "en")
    report = json.loads(webgloss("taxonomy", file, *options, "--json").stdout)
    assert (report["concepts"], report["languages"]) == (5, ["en"])
    assert "windows-1252" in report["warnings"][0]
    assert "Terms     5" in webgloss("taxonomy", file, *options).stdout


def test_a_run_remembers_how_to_read_the_file_and_warns_of_a_dominant_concept(webgloss, tmp_path):
    (file := tmp_path / "topics.csv").write_bytes(TOPICS)
    (page := tmp_path / "a.html").write_text(html("This is a page about some bread, and " + "one page, " * 60))
    said = webgloss("ingest", page, "--taxonomy", file, "--label-column", "Topic", "--filter", "none").stderr
    assert "windows-1252" in said
    assert "'page' has 98% of all links" in said
    file.write_bytes(TOPICS.replace(b"page;a\n", b""))
    assert "of all links" not in webgloss("replay").stderr
    assert [mention["label"] for record in webgloss.view().values() for mention in record["mentions"]] == ["bread"]
