"""The questions that wm and its peers are asked, and the files that they are asked about."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

MINUTE, HOUR, DAY = 60, 3600, 86400
SIZE, LATENESS = 60, 30
TARGET_PERCENT = 99  # The default of `wm tune`.
BATCH_ENGINES = ("DuckDB", "Polars", "ClickHouse")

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
    """An input file or folder, with the schema that the peers are told."""

    path: Path
    # RFC 3339 times and amounts with two decimals, in place of integers.
    textual: bool = field(default=False, kw_only=True)
    nested: bool = field(default=False, kw_only=True)
    microseconds: bool = field(default=False, kw_only=True)
    # A Parquet file that is read into an Arrow table before the clock starts.
    in_memory: bool = field(default=False, kw_only=True)

    @property
    def format(self) -> str:
        return "table" if self.in_memory else self.path.suffixes[0].removeprefix(".")

    @property
    def files(self) -> str:
        return f"{self.path}/*" if self.path.is_dir() else str(self.path)

    @property
    def ticks_a_second(self) -> int:
        return 10**6 if self.microseconds else 1

    def as_arrow(self):
        import pyarrow.parquet

        return pyarrow.parquet.read_table(self.path)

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
    dedupe: str | None = None
    emit: str | None = None

    @property
    def fields(self) -> list[str]:
        return ["event_time", "amount", *filter(None, (self.by, self.distinct, self.dedupe))]

    def options(self, policy: str, lateness: int = LATENESS) -> dict:
        options = asdict(self) | {"name": None, "lateness": lateness, "policy": policy}
        return {name: value for name, value in options.items() if value is not None}

    def wm_flags(self, policy: str, lateness: int = LATENESS) -> list[str]:
        return [f"--{name}={value}" for name, value in self.options(policy, lateness).items()]


TUMBLING = Job("tumbling 60 s by key", SIZE, by="key")
HOPPING = Job("hopping 300 s / 60 s by key", 5 * MINUTE, slide=MINUTE, by="key")
CUMULATIVE = Job("cumulative 1 d / 1 min, distinct user", DAY, step=MINUTE, distinct="user")
BY_COUNTRY = Job("tumbling 1 h by country, distinct user", HOUR, by="country", distinct="user")

SESSIONS = Job("sessions, 30 min gap, 100,000 users", gap=30 * MINUTE, by="key")
USERS = 100_000  # Of sessions and of the join.
JOIN_RANGE = 10 * MINUTE  # The right event comes this long after the left at most.
JOIN_FLAGS = ("--on=key", f"--between=0,{JOIN_RANGE}")

# Longer than any lag that `wm gen` makes, so no engine finds an event late.
LATENESS_COVERING_ALL = DAY
