"""The questions that wm and its peers are asked, and the files that they are asked about."""

from dataclasses import dataclass, field
from pathlib import Path

MINUTE, HOUR, DAY = 60, 3600, 86400
SIZE, LATENESS = 60, 30

_WINDOW_FLAGS = ("--size", SIZE, "--lateness", LATENESS)
AUDIT_FLAGS = {
    "skew": (),
    "watermark": ("--lateness", LATENESS),
    "windows": ("--size", SIZE),
    "late": _WINDOW_FLAGS,
    "agg": (*_WINDOW_FLAGS, "--policy", "drop"),
    "close": _WINDOW_FLAGS,
}

# In nested records, the object that holds each field that is read.
NESTED_PARENTS = {"event_time": "header", "ingest_time": "header", "amount": "order"}


@dataclass(frozen=True)
class Source:
    """An input file, with the schema that the peers are told."""

    path: Path
    # RFC 3339 times and amounts with two decimals, in place of integers.
    textual: bool = field(default=False, kw_only=True)
    nested: bool = field(default=False, kw_only=True)

    @property
    def is_csv(self) -> bool:
        return self.path.suffix == ".csv"

    def wm_arguments(self) -> list:
        parents = NESTED_PARENTS if self.nested else {}
        flags = [f"--{name.replace('_', '-')}={parent}.{name}" for name, parent in parents.items()]
        return [self.path, *flags]


@dataclass(frozen=True)
class Job:
    """A streaming job. Durations are in seconds."""

    name: str
    size: int | None = None
    gap: int | None = None
    slide: int | None = None
    step: int | None = None
    by: str | None = None
    distinct: str | None = None

    def wm_flags(self, policy: str, lateness: int = LATENESS) -> list[str]:
        flags = {
            "size": self.size,
            "gap": self.gap,
            "slide": self.slide,
            "step": self.step,
            "by": self.by,
            "distinct": self.distinct,
            "lateness": lateness,
            "policy": policy,
        }
        return [f"--{name}={value}" for name, value in flags.items() if value is not None]


TUMBLING = Job("tumbling 60 s by key", SIZE, by="key")
HOPPING = Job("hopping 300 s / 60 s by key", 5 * MINUTE, slide=MINUTE, by="key")
CUMULATIVE = Job("cumulative 1 d / 1 min, distinct user", DAY, step=MINUTE, distinct="user")

SESSIONS = Job("sessions, 30 min gap, 100,000 users", gap=30 * MINUTE, by="key")
JOIN_RANGE = 10 * MINUTE  # The right event comes this long after the left at most.

# Longer than any lag that `wm gen` makes, so no engine finds an event late.
LATENESS_COVERING_ALL = DAY
