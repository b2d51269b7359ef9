"""Deadlines, and what missing one costs."""

import math
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from msgspec import Struct


class LatePolicy(Struct, frozen=True, kw_only=True):
    """Each day begun after the deadline costs a share of the points earned."""

    due: datetime
    zone: str  # Such as `Europe/Berlin`.
    percent_per_day: float
    max_percent: float = 100
    grace_minutes: float = 0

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
