def masters(webgloss):
    return {row["url"]: row["master"] for row in webgloss.lines("mine", "mirrors", "--json")}


def test_copies_are_paired_and_templates_are_not(webgloss, ingest, prose):
    story = ["A story", *(prose(60) for _ in range(5))]
    reworded = [" ".join(prose(1) if n % 25 == 9 else word for n, word in enumerate(line.split())) for line in story]
    chinese = "".join(chr(0x4E00 + n * 7) for n in range(300))
    terms, pitch = [prose(80) for _ in range(5)], prose(100)
    copies = {
        "https://a.example/?print=story": story,
        "https://a.example/story-reworded": reworded,
        "https://a.example/story-with-a-new-end": [*story[:-1], story[-1][:-150], prose(15)],
        "https://elsewhere.example/reprint": ["Reprinted", *story[1:], prose(30)],
        **{f"https://a.example/story/{n}": [*story, f"You are visitor {n} of our pages today"] for n in range(40)},
    }
    ingest(
        {
            "https://a.example/story": story,
            **copies,
            "https://a.example/half": [*story[:3], prose(180)],
            "https://a.example/zh": ["Chinese", chinese],
            "https://b.example/zh2": ["Chinese", chinese[:150] + "改" + chinese[151:]],
            **{f"https://shop.example/item/{n}": ["Shop", prose(12), *terms] for n in range(10, 40)},
            **{f"https://shop.example/{town}": [f"Plumbers in {town}", pitch] for town in ("Leeds", "York")},
            **{f"https://app.example/{n}": [f"View {n}", "Please turn on scripts to see this page"] for n in range(3)},
            **{f"https://app.example/empty/{n}": [""] for n in range(3)},
        }
    )
    expected = dict.fromkeys(copies, "https://a.example/story") | {"https://b.example/zh2": "https://a.example/zh"}
    assert masters(webgloss) == expected


def test_search_folds_a_mirror_until_it_changes(webgloss, ingest, prose):
    story = ["A story", f"The Porsche {prose(100)}"]
    ingest({"https://first.example/a/long/path": story})
    ingest({"https://b.example/": story}, date="2026-01-02T00:00:00Z")

    assert masters(webgloss) == {"https://b.example/": "https://first.example/a/long/path"}
    assert [hit["mirrors"] for hit in webgloss.lines("search", "Porsche", "--json")] == [1]

    ingest({"https://b.example/": ["News", f"The Porsche {prose(100)}"]}, date="2026-01-03T00:00:00Z")
    assert len(webgloss.lines("search", "Porsche", "--json")) == 2
    assert masters(webgloss) == {}
