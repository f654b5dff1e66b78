"""The queries that DuckDB and ClickHouse share. Generated times are positive, so `%` is a floor."""

from abc import ABC, abstractmethod
from pathlib import Path

from workload import JOIN_RANGE, LATENESS, NESTED_PARENTS, SIZE, TARGET_PERCENT, Job, Source

NEWEST = "max(event_time) OVER (ROWS UNBOUNDED PRECEDING)"


class SqlQueries(ABC):
    # The engine's names for types, and its forms for a nested column and a time's epoch seconds.
    INTEGER: str
    DECIMAL: str
    TIME: str
    TEXT: str
    RECORD: str
    SECONDS: str

    def __init__(self, source: Source):
        self._source = source
        self._size = SIZE * source.ticks_a_second

    @abstractmethod
    def _reader(self, source: Source, types: dict[str, str]) -> str:
        """The table function that reads these columns."""

    @abstractmethod
    def _in_order(self, *names: str) -> str:
        """As `_scan`, and fit for a running maximum."""

    @abstractmethod
    def _fetch(self, query: str) -> list[tuple]: ...

    @abstractmethod
    def _write_csv(self, query: str, path: Path) -> None: ...

    @abstractmethod
    def _numbers(self, stop: int, step: int) -> str:
        """A table whose column `number` has the multiples of `step` below `stop`."""

    @abstractmethod
    def _nearest_ranks(self, value: str, *percents: int) -> str:
        """An aggregate that gives a list."""

    def lags(self) -> list[tuple]:
        return self._fetch(f"SELECT lag, behind, count(*) FROM {self._lags()} GROUP BY ALL")

    def lag_summary(self) -> tuple:
        return self._fetch(f"""
            SELECT count(*), count(*) FILTER (WHERE behind), min(lag), max(lag),
                   {self._nearest_ranks("lag", 50, 95)}
            FROM {self._lags()}""")[0]

    def progress(self) -> tuple:
        return self._fetch(f"""
            SELECT max(newest), count(DISTINCT newest)
            FROM (SELECT {NEWEST} AS newest FROM {self._in_order("event_time")})""")[0]

    def totals(self) -> list[tuple]:
        return self._fetch(f"""
            SELECT {_floor(self._size)}, count(*), sum(amount)
            FROM {self._scan(self._source, "event_time", "amount")} GROUP BY ALL""")

    def totals_by_lateness(self, with_amount: bool) -> list[tuple]:
        summed = ["amount"] if with_amount else []
        values = ", ".join(["count(*)", *(f"sum({name})" for name in summed)])
        return self._fetch(f"""
            SELECT start, newest - {LATENESS} >= start + {SIZE}, {values} FROM (
                SELECT *, {_floor(SIZE)} AS start, {NEWEST} AS newest
                FROM {self._in_order("event_time", *summed)})
            GROUP BY ALL""")

    def overdue_at_target(self) -> int:
        return self._fetch(f"""
            SELECT {self._nearest_ranks("overdue", TARGET_PERCENT)} FROM (
                SELECT {NEWEST} - ({_floor(self._size)} + {self._size}) AS overdue
                FROM {self._in_order("event_time")})""")[0][0][0]

    def write_windows(self, job: Job, path: Path) -> None:
        events = self._scan(self._source, *job.fields)
        if job.dedupe:
            firsts = (f'any_value("{name}") AS "{name}"' for name in job.fields[:-1])
            events = f'(SELECT {", ".join(firsts)} FROM {events} GROUP BY "{job.dedupe}")'
        windows = self._sessions if job.gap else self._steps if job.step else self._hops
        self._write_csv(windows(job, events), path)

    def write_pairs(self, right: Source, path: Path) -> None:
        """A right event is matched in its own period and the one before, not with all its key's."""
        lefts, rights = (
            self._scan(side, "id", "key", "event_time", "amount") for side in (self._source, right)
        )
        period = _floor(JOIN_RANGE)
        query = f"""
            SELECT l.event_time, r.event_time, l.id || r.id, l.amount, r.amount
            FROM (SELECT *, {period} AS period FROM {lefts}) l
            JOIN (SELECT *, {period} - number AS period
                  FROM {rights} e CROSS JOIN {self._numbers(2 * JOIN_RANGE, JOIN_RANGE)}) r
              ON l.key = r.key AND l.period = r.period
            WHERE r.event_time - l.event_time BETWEEN 0 AND {JOIN_RANGE}"""
        self._write_csv(query, path)

    def _scan(self, source: Source, *names: str) -> str:
        """A subquery of just these fields, with times as epoch numbers."""
        types, selected = {}, []
        for name in names:
            column, value, sql_type = name, f'"{name}"', self.TEXT
            if name == "amount":
                sql_type = self.DECIMAL if source.textual else self.INTEGER
            elif name.endswith("_time"):
                sql_type = self.TIME if source.textual else self.INTEGER
            if sql_type == self.TIME:
                value = self.SECONDS.format(value)
            elif source.nested:
                column = NESTED_PARENTS[name]
                value, sql_type = f'"{column}".{name}', self.RECORD.format(f"{name} {sql_type}")
            types[column] = sql_type
            selected.append(f'{value} AS "{name}"')
        return f"(SELECT {', '.join(selected)} FROM {self._reader(source, types)})"

    def _lags(self) -> str:
        return f"""(
            SELECT ingest_time - event_time AS lag, event_time < {NEWEST} AS behind
            FROM {self._in_order("event_time", "ingest_time")})"""

    def _hops(self, job: Job, events: str) -> str:
        """Only tumbling windows may have a distinct count. Decimal amounts are given in cents."""
        total = "(sum(amount) * 100)::BIGINT" if self._source.textual else "sum(amount)"
        distinct = f', count(DISTINCT "{job.distinct}") AS different' if job.distinct else ""
        query = f"""
            SELECT {_floor(job.slide or job.size)} AS slice, "{job.by}" AS name,
                   count(*) AS events, {total} AS total{distinct}
            FROM {events} GROUP BY ALL"""
        if not job.slide:
            values = "events, total, different" if job.distinct else "events, total"
            return f"SELECT slice, slice + {job.size}, name, {values} FROM ({query})"
        return f"""
            SELECT start, start + {job.size}, name, sum(events), sum(total) FROM (
                SELECT *, slice - number AS start
                FROM ({query}) slices CROSS JOIN {self._numbers(job.size, job.slide)})
            GROUP BY start, name"""

    def _steps(self, job: Job, events: str) -> str:
        """A value counts from the first step of the period that has it."""
        so_far = "OVER (PARTITION BY start ORDER BY step)"
        return f"""
            WITH events AS MATERIALIZED (
                SELECT {_floor(job.size)} AS start, {_floor(job.step)} AS step, amount,
                       "{job.distinct}" AS value
                FROM {events}),
            totals AS MATERIALIZED (
                SELECT start, step, count(*) AS a, sum(amount) AS b FROM events GROUP BY ALL),
            changes AS (
                SELECT start, step, a, b, 0 AS c FROM totals
                UNION ALL
                SELECT start, first_step, 0, 0, count(*)
                FROM (SELECT start, min(step) AS first_step FROM events GROUP BY start, value)
                GROUP BY start, first_step
                UNION ALL
                SELECT start, start + number, 0, 0, 0
                FROM (SELECT DISTINCT start FROM totals) periods
                CROSS JOIN {self._numbers(job.size, job.step)})
            SELECT * FROM (
                SELECT DISTINCT start, step + {job.step}, '', sum(a) {so_far} AS counted,
                       sum(b) {so_far}, sum(c) {so_far}
                FROM changes)
            WHERE counted > 0"""

    def _sessions(self, job: Job, events: str) -> str:
        in_turn = f'PARTITION BY "{job.by}" ORDER BY event_time'
        return f"""
            SELECT min(event_time), max(event_time) + {job.gap}, "{job.by}", count(*), sum(amount)
            FROM (SELECT *, sum(opens) OVER ({in_turn}) AS session FROM (
                SELECT *, (event_time - lag(event_time, 1, 0) OVER ({in_turn}) > {job.gap})::INT
                          AS opens
                FROM {events}))
            GROUP BY "{job.by}", session"""


def quoted(path: Path | str) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def _floor(length: int) -> str:
    return f"event_time - event_time % {length}"
