"""Watching what a submission's processes use, from outside."""

from __future__ import annotations

import os
import resource
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from autograder.course.settings import Limits
from autograder.remote.failure import Stopped
from autograder.sandbox.folders import disk_use

TICK = 0.1
GRACE_SECONDS = 0.5  # Between interrupting code and giving up on it.
WALL_CLOCK_FACTOR = 30


class OutOfTime(Stopped):
    """The time limit passed."""

    def __init__(self, seconds: float, where: str = "") -> None:
        super().__init__(
            f"Your code was stopped after {seconds:.0f} s.\n{where}".strip(),
            hint="Your code did not finish in time. Look for a loop that never ends.",
        )


class Meter:
    """Charges a process group for CPU time and for sleeping, never for queueing for a core."""

    def __init__(self, group: int, scratch: Path, limits: Limits) -> None:
        self.spent = 0.0
        self.overrun = False
        self._group, self._scratch, self.limits = group, scratch, limits
        self._cpu: dict[int, float] = {}
        self._polls = 0
        self._sampled = time.monotonic()
        self._shared_memory = _memory(group)
        self._disk = disk_use(scratch)
        self._disk_limit = self._disk + (limits.disk_mb << 20)
        self.allow(60, group)

    def allow(self, seconds: float, pid: int) -> None:
        """Start a time limit, at whose end the process `pid` is interrupted."""
        self.seconds, self.overrun = seconds, False
        self._pid, self._deadline = pid, self.spent + seconds
        self._own_cpu = time.thread_time()

    def poll(self) -> None:
        """Call at least every `TICK` while waiting. Raises `Stopped` once a limit has passed."""
        self._polls += 1
        now = time.monotonic()
        if now - self._sampled < TICK * 0.9:
            return
        # A longer gap was the grader's own: it was busy, or suspended.
        elapsed = min(now - self._sampled, 2 * TICK)
        self._sample(elapsed)
        self._sampled, self._polls = time.monotonic(), 0
        if self.spent < self._deadline:
            return
        if self.overrun:
            raise OutOfTime(self.seconds)
        self.overrun, self._deadline = True, self.spent + GRACE_SECONDS
        if self.is_member(self._pid):
            send(self._pid, signal.SIGINT)

    def members(self) -> list[int]:
        """The processes in the group, which none of them can leave."""
        return list(filter(self.is_member, psutil.pids()))

    def is_member(self, pid: int) -> bool:
        """Ask before signalling a pid that a student's process named."""
        try:
            return pid > 0 and os.getpgid(pid) == self._group
        except (OSError, OverflowError):
            return False

    def settle(self) -> None:
        """Count memory from here on: every fork will share what the first process holds now."""
        self._shared_memory = _memory(self._group)

    def is_small(self, pid: int) -> bool:
        """Whether a fork lives, and holds too little of its own to crowd the others."""
        return 0 < _memory(pid) < self._shared_memory + (self.limits.memory_mb << 20) // 64

    def _sample(self, elapsed: float) -> None:
        cpu, memory, runnable = {}, 0, False
        for pid in self.members():
            with suppress(psutil.Error), (process := psutil.Process(pid)).oneshot():
                cpu[pid] = sum(process.cpu_times()[:2])
                memory += max(process.memory_info().rss - self._shared_memory, 0)
                runnable |= process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        used = sum(max(seconds - self._cpu.get(pid, 0), 0) for pid, seconds in cpu.items())
        asleep = not runnable and self._polls == 1
        # Our own time counts too: the student's code can keep us busy with callbacks.
        own = time.thread_time()
        self.spent += max(
            used + own - self._own_cpu, elapsed / (1 if asleep else WALL_CLOCK_FACTOR)
        )
        self._cpu, self._own_cpu = cpu, own

        disk, before = disk_use(self._scratch), self._disk
        self._disk = disk
        # Each process has that limit too, which gives a MemoryError and is the kinder way to end.
        if memory > 1.5 * (self.limits.memory_mb << 20):
            raise _too_much(f"more than {self.limits.memory_mb} MB of memory")
        if disk > max(self._disk_limit, before):
            raise _too_much(f"more than {self.limits.disk_mb} MB of disk, or too many files")
        if len(cpu) > self.limits.processes:
            raise _too_much(f"more than {self.limits.processes} processes")


@contextmanager
def own_memory_limit(megabytes: int) -> Iterator[None]:
    """Bound this process's growth: a small reply can ask a check for a vast array. Linux only."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    if before[0] == resource.RLIM_INFINITY and psutil.LINUX:
        limit = psutil.Process().memory_info().data + (megabytes << 20)
        resource.setrlimit(resource.RLIMIT_DATA, (limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def send(pid: int, number: signal.Signals) -> None:
    """Signal a process, or with a negative number a group, that may have just ended."""
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)


def _memory(pid: int) -> int:
    try:
        return int(psutil.Process(pid).memory_info().rss)
    except (psutil.Error, ValueError, OverflowError):
        return 0


def _too_much(amount: str) -> Stopped:
    message = f"Your code was stopped for using {amount}."
    return Stopped(message, hint=message)
