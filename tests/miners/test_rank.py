import random

import networkx
import pytest

from support.commands import QUICK


def ranks(webgloss):
    return {row["url"]: row for row in webgloss.lines("mine", "rank", "--json")}


def test_page_rank_agrees_with_networkx_in_a_folder(webgloss):
    chance, folder = random.Random(1), webgloss.folder / "my site"
    folder.mkdir()
    files = [folder / f"page {n}é.html" for n in range(30)]
    graph = networkx.DiGraph()
    for file in files:
        targets = chance.choices(files, k=chance.choice([0, 1, 6]))
        file.write_text("".join(f'<a href="{target.name}#top">on</a>' for target in targets) + "Text", "utf-8")
        graph.add_node(file.as_uri())
        graph.add_edges_from((file.as_uri(), target.as_uri()) for target in targets if target != file)
    webgloss("ingest", folder, *QUICK)

    rows = ranks(webgloss)
    expected = networkx.pagerank(graph, tol=1e-14, max_iter=1000)
    assert {url: row["rank"] for url, row in rows.items()} == pytest.approx(expected)
    assert {url: row["inbound"] for url, row in rows.items()} == dict(graph.in_degree)


def test_links_count_however_they_are_spelled_and_lift_a_hit(webgloss, ingest):
    guide = "https://Z.example:443/guide/"
    links = [
        '<a href="https://z.example/guide/?utm_source=x">The  guide</a>',
        '<a href="http://www.z.example/guide/index.html">The guide</a>',
        '<base href="https://z.example/x/"><a href="../guide"><img alt="Cover"></a>',
        '<a href="https://z.example/guide/" rel="UGC nofollow">Spam</a> <a href="http://[">Broken</a>',
    ]
    same = ["Otters", "All about otters"]
    ingest(
        {guide: same, "https://a.example/": same} | {f"https://b.example/{n}": ["B", a] for n, a in enumerate(links)}
    )

    row = ranks(webgloss)[guide]
    assert (row["inbound"], row["anchors"]) == (3, ["The guide", "Cover"])
    first, second = webgloss.lines("search", "otters", "--json")
    assert first["url"] == guide and first["score"] > second["score"]
