"""The `jsonld` style: one script in the head."""

from .edits import Edit
from .own_item import own_item, script_json
from .sheet import Sheet
from .things import aggregate_things, page_things, review_things


def json_ld_edits(sheet: Sheet) -> list[Edit]:
    item = own_item(sheet)
    things = [
        *review_things(sheet, item.id).values(),
        *aggregate_things(sheet, item.id),
        *page_things(sheet, [mention.iri for mention, _ in sheet.mentions]),
    ]
    if not things:
        return []
    data = script_json([{"@context": "https://schema.org"} | thing for thing in things])
    return [*item.edits, Edit(sheet.head_end, f'<script type="application/ld+json">\n{data}\n</script>')]
