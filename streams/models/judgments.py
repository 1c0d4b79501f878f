"""The answers that a user has given about spots. They are the events of the `judgments` topic."""

import msgspec

from ...schemas.linking import Judgment
from ...schemas.models import digest
from ...schemas.topics import JUDGMENTS
from ..storage.log import Log, Message


def stored_judgments(log: Log, *, as_asked: bool = False) -> list[Judgment]:
    """The judgments that stand, oldest first. An answer that was changed counts from its change, unless `as_asked`."""
    values: dict[str | None, bytes] = {}
    for message in log.between(JUDGMENTS, 0, log.end(JUDGMENTS)):
        if not (as_asked and values.get(message.key)):
            values.pop(message.key, None)
        values[message.key] = message.value
    return [msgspec.json.decode(value, type=Judgment) for value in values.values() if value]


def answered(judgment: Judgment) -> Message:
    """The message that stores a judgment.

    Its key is the question, less spacing, so a new answer replaces the old one even after a spreadsheet has trimmed its
    cells.
    """
    context = {name: " ".join(getattr(judgment, name).split()) for name in ("before", "label", "after")}
    key = digest(msgspec.json.encode([judgment.iri, *context.values()]))[:32]
    return Message.of(JUDGMENTS, msgspec.structs.replace(judgment, **context), key)


def withdrawn(judgment: Judgment) -> Message:
    """The message that removes the answer to a judgment's question, whichever it was."""
    return answered(judgment)._replace(value=b"")
