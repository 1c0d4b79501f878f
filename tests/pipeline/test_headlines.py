def test_a_name_that_stands_only_in_the_title_counts(webgloss):
    body = "<p>The maker of pumps said on Monday that it will buy Quillan, whose plant it has long wanted.</p>"
    site = webgloss.folder / "site"
    site.mkdir(parents=True)
    (site / "deal.html").write_text(f"<title>Zorvex buys Quillan | Tarnby Times</title>{body}")
    (site / "other.html").write_text(f"<title>Quillan is sold | Tarnby Times</title>{body}")
    (webgloss.folder / "names.csv").write_text("label\nZorvex\nQuillan\nTarnby Times")
    webgloss("ingest", "site", "--taxonomy", "names.csv", "--base-url", "https://news.example/")

    deal, other = sorted(webgloss.lines("export", "--format", "jsonl"), key=lambda record: record["url"])
    assert [deal["text"][m["start"] : m["end"]] for m in deal["mentions"]] == ["Quillan", "Zorvex"]
    assert deal["text"] == other["text"] + "\nZorvex buys Quillan"
    assert webgloss("search", "entity:Zorvex").stdout.split()[0] == "https://news.example/deal.html"
    assert "Zorvex" in webgloss("changes", "--since", "2000-01-01").stdout
    assert "Zorvex" in webgloss("count").stdout
