"""Deadlines, and what missing one costs."""

import math
import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from msgspec import Struct

from autograder.errors import UsageError

MAX_GRACE_MINUTES = 525_600
# The year comes first, since 01/02 is a different day in different places.
_TIME = re.compile(
    r"[12]\d{3}[-/](0?\d|1[012])[-/]\d\d?([T ]+\d\d?:\d\d(:\d\d)? ?([AP]M)? ?(Z|[+-]\d\d:?\d\d)?)?",
    re.IGNORECASE,
)


def parse_time(text: str) -> datetime:
    """A time as staff type it. It lasts to the end of its minute or, with no hour, of its day."""
    from dateutil.parser import parse

    if _TIME.fullmatch(text.strip()):
        with suppress(ValueError):
            moment: datetime = parse(text.upper(), default=datetime(2000, 1, 1, 23, 59, 59))
            return moment.replace(microsecond=999_999)
    raise UsageError(f"Cannot read the time `{text}`. Write it like '2027-03-01 23:59'.")


class LatePolicy(Struct, frozen=True):
    """Each day begun after the deadline costs a share of the points earned."""

    due: datetime
    zone: str  # Such as `Europe/Berlin`.
    percent_per_day: float
    max_percent: float = 100
    grace_minutes: float = 0

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.zone)
        except (KeyError, ValueError, OSError):
            raise UsageError(
                f"`{self.zone}` is no time zone. Use one like America/Chicago."
            ) from None
        if not (0 <= self.percent_per_day <= 100 and 0 <= self.max_percent <= 100):
            raise UsageError("A penalty is a percentage, from 0 to 100.")
        if not 0 <= self.grace_minutes <= MAX_GRACE_MINUTES:
            raise UsageError(f"The grace is from 0 to {MAX_GRACE_MINUTES:,} minutes.")

    def __str__(self) -> str:
        return (
            f"due {self.local(self.due):%Y-%m-%d %H:%M:%S} {self.zone}, "
            f"{self.percent_per_day:g}% a day up to {self.max_percent:g}%, "
            f"{self.grace_minutes:g} minutes of grace"
        )

    def local(self, moment: datetime) -> datetime:
        """A time as the course's clocks show it. One without a zone was read from them."""
        zone = ZoneInfo(self.zone)
        return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)

    def days_late(self, submitted_at: datetime, extension: datetime | None) -> int:
        """Days begun since the deadline. An extension never brings the deadline forward."""
        due = max(self._instant(self.due), self._instant(extension or self.due))
        submitted = self._instant(submitted_at) - timedelta(minutes=self.grace_minutes)
        if submitted <= due:
            return 0
        # Times of one zone subtract by the clock, so days still end at the deadline's hour after
        # a change to or from summer time.
        return max(1, math.ceil((self.local(submitted) - self.local(due)) / timedelta(days=1)))

    def share_lost(self, days_late: int) -> float:
        return min(days_late * self.percent_per_day, self.max_percent) / 100

    def _instant(self, moment: datetime) -> datetime:
        return self.local(moment).astimezone(timezone.utc)
