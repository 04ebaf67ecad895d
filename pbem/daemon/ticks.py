"""Keeps APScheduler ticking when the wall clock, which it goes by, is set."""

import asyncio
from datetime import UTC, datetime
from typing import Any

from apscheduler.triggers.interval import IntervalTrigger

_WATCH_SECONDS = 1


class Every(IntervalTrigger):  # type: ignore[misc]
    """The stock trigger lists every run that a jump forwards has skipped: millions, for a month."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds=seconds, timezone=UTC)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> Any:
        return now + self.interval


async def keep_ticking(scheduler: Any) -> None:
    """After a jump backwards, each job would wait for the clock to come round again."""
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        for job in scheduler.get_jobs():
            due, now = job.next_run_time, datetime.now(UTC)
            if isinstance(job.trigger, IntervalTrigger) and due > now + job.trigger.interval:
                job.modify(next_run_time=now)
