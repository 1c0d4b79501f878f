from support.commands import IRI


def marked(text, *spots):
    forms = "".join(f'<surfaceForm name="{name}" offset="{offset}"/>' for name, offset in spots)
    return f'<?xml version="1.0" encoding="UTF-8"?><annotation text="{text}">{forms}</annotation>'


def test_only_the_marked_spots_are_linked(bureau):
    text = "🐆 From Coventry to Brazil, and Nowhere."
    reply = bureau.post("/rest/disambiguate", {"text": marked(text, ("Brazil", 20), ("Nowhere", 32))}).json()
    assert reply["@text"] == text
    assert [(each["@URI"], each["@offset"]) for each in reply["Resources"]] == [(f"{IRI}brazil", "20")]


def test_unmarked_text_is_told_how(bureau):
    reply = bureau.get("/rest/disambiguate", text="To Brazil")
    assert (reply.status_code, "<surfaceForm" in reply.json()["error"]) == (400, True)
