"""Times as users type them, as records show them and as tables store them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from .errors import WebglossError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def now() -> datetime:
    return datetime.now(UTC)


def latest_credible() -> datetime:
    """A fetch time beyond this is no matter of clocks that differ. Its version counts as older than any other."""
    return now() + timedelta(days=1)


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    return _EPOCH + micros * _MICROSECOND


def iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def parse_timestamp(text: str, *, end_of_day: bool = False) -> datetime:
    """Read an ISO 8601 time, UTC unless it says otherwise. A bare date is that day's first or last instant."""
    text = text.strip()
    try:
        moment = datetime.fromisoformat(text)
        if end_of_day and len(text) <= len("2026-01-31"):
            moment += timedelta(days=1) - _MICROSECOND
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise WebglossError(f"{text!r} is not a time: write 2026-01-31 or 2026-01-31T09:30:00Z") from None


def parse_moment(text: str, *, end_of_day: bool = False) -> datetime:
    """Read a time, `today`, `yesterday`, or a duration such as `1d`, which means that long ago."""
    word = text.strip().lower()
    if word in ("today", "yesterday"):
        word = str(now().date() - timedelta(days=word == "yesterday"))
    with suppress(WebglossError, OverflowError):
        return now() - timedelta(seconds=parse_duration(word.removesuffix(" ago")))
    with suppress(WebglossError):
        return parse_timestamp(word.upper(), end_of_day=end_of_day)
    raise WebglossError(f"{text!r} is not a time: write 2026-01-31, 2026-01-31T09:30:00Z, yesterday, or 6h, 1d or 2w")


def parse_duration(text: str) -> float:
    """Read `90s`, `10m`, `6h`, `7d` or `2w` as seconds."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", text.strip().lower())
    if not match:
        raise WebglossError(f"{text!r} is not a duration: write 90s, 10m, 6h, 7d or 2w")
    return float(match[1]) * _UNIT_SECONDS[match[2]]
