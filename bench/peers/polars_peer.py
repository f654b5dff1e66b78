"""Polars' queries, on its streaming engine, which beats the in-memory one on these inputs."""

from decimal import Decimal
from pathlib import Path

import polars as pl

from workload import JOIN_RANGE, LATENESS, NESTED_PARENTS, SIZE, TARGET_PERCENT, Job, Source

EVENT_TIME = pl.col("event_time")
NEWEST = EVENT_TIME.cum_max()
TOTALS = (pl.len().cast(pl.Int64).alias("events"), pl.sum("amount"))


class Queries:
    """Keys are computed in a `select`: a running maximum inside `group_by` is slower."""

    def __init__(self, source: Source):
        self._source = source
        self._size = SIZE * source.ticks_a_second
        self._in_memory = pl.from_arrow(source.as_arrow()) if source.in_memory else None

    def lags(self) -> list[tuple]:
        return _rows(self._lags().group_by("lag", "behind").len())

    def lag_summary(self) -> tuple:
        lag = pl.col("lag")
        ranks = pl.concat_list(_nearest_rank(lag, 50), _nearest_rank(lag, 95)).alias("ranks")
        summary = (pl.len(), pl.sum("behind"), lag.min().alias("least"), lag.max(), ranks)
        return _rows(self._lags().select(summary))[0]

    def progress(self) -> tuple:
        distinct = self._scan(self._source, "event_time").select(NEWEST).unique()
        return _rows(distinct.select(EVENT_TIME.max(), pl.len()))[0]

    def totals(self) -> list[tuple]:
        return self._grouped(with_amount=True, start=_floor(SIZE))

    def totals_by_lateness(self, with_amount: bool) -> list[tuple]:
        is_late = _floor(SIZE) + SIZE <= NEWEST - LATENESS
        return self._grouped(with_amount, start=_floor(SIZE), late=is_late)

    def overdue_at_target(self) -> int:
        overdue = NEWEST - (_floor(self._size) + self._size)
        events = self._scan(self._source, "event_time").select(overdue)
        return _rows(events.select(_nearest_rank(EVENT_TIME, TARGET_PERCENT)))[0][0]

    def write_windows(self, job: Job, path: Path) -> None:
        events = self._scan(self._source, *job.fields)
        if job.dedupe:
            events = events.unique(job.dedupe)
        windows = _sessions if job.gap else _steps if job.step else _hops
        windows(job, events).sink_csv(path, include_header=False, maintain_order=False)

    def write_pairs(self, right: Source, path: Path) -> None:
        """As in SQL: a right event is matched in its own period and the one before."""
        lefts, rights = (
            self._scan(side, "id", "key", "event_time", "amount").with_columns(
                period=_floor(JOIN_RANGE)
            )
            for side in (self._source, right)
        )
        rights = _spread(rights, "period", range(0, -2 * JOIN_RANGE, -JOIN_RANGE))
        pairs = lefts.join(rights, on=["key", "period"], suffix="2").filter(
            (pl.col("event_time2") - EVENT_TIME).is_between(0, JOIN_RANGE)
        )
        ids = pl.col("id") + pl.col("id2")
        pairs = pairs.select("event_time", "event_time2", ids, "amount", "amount2")
        pairs.sink_csv(path, include_header=False, maintain_order=False)

    def _lags(self) -> pl.LazyFrame:
        return self._scan(self._source, "event_time", "ingest_time").select(
            lag=pl.col("ingest_time") - EVENT_TIME, behind=EVENT_TIME.lt(NEWEST)
        )

    def _grouped(self, with_amount: bool, **keys: pl.Expr) -> list[tuple]:
        summed = ["amount"] if with_amount else []
        events = self._scan(self._source, "event_time", *summed).select(*summed, **keys)
        rows = _rows(events.group_by(*keys).agg(pl.len(), *map(pl.sum, summed)))
        if with_amount and self._source.textual:
            return [(*others, Decimal(cents).scaleb(-2)) for *others, cents in rows]
        return rows

    def _scan(self, source: Source, *names: str) -> pl.LazyFrame:
        """Just these fields, with times as epoch numbers and decimal amounts in cents."""
        types = {
            name: pl.Int64 if name.endswith(("_time", "amount")) else pl.String for name in names
        }
        if source.format == "table":
            return self._in_memory.lazy().select(names)
        if source.format == "parquet":
            return pl.scan_parquet(source.files).select(names)
        if source.format == "csv":
            return pl.scan_csv(source.files, schema_overrides=types, infer_schema=False)
        if source.format == "json":
            return pl.read_json(source.files, schema=types).lazy()
        if source.nested:
            schema = {NESTED_PARENTS[name]: pl.Struct({name: pl.Int64}) for name in names}
            return pl.scan_ndjson(source.files, schema=schema).unnest(*schema)
        if source.textual:
            # Its JSON reader refuses fractions as Decimal, and as Datetime it is many times
            # slower than reading strings and parsing them with a known format.
            schema = {name: pl.Float64 if name == "amount" else pl.String for name in names}
            return pl.scan_ndjson(source.files, schema=schema).select(map(_as_integer, names))
        return pl.scan_ndjson(source.files, schema=types)


def _hops(job: Job, events: pl.LazyFrame) -> pl.LazyFrame:
    distinct = [job.distinct] if job.distinct else []
    windows = events.group_by(_floor(job.slide or job.size).alias("start"), job.by)
    windows = windows.agg(*TOTALS, *map(pl.n_unique, distinct))
    if job.slide:
        windows = _spread(windows, "start", range(0, -job.size, -job.slide))
        windows = windows.group_by("start", job.by).agg(pl.sum("events", "amount"))
    end = (pl.col("start") + job.size).alias("end")
    return windows.select("start", end, job.by, "events", "amount", *distinct)


def _steps(job: Job, events: pl.LazyFrame) -> pl.LazyFrame:
    """As in SQL: a value counts from the first step of the period that has it."""
    events = events.with_columns(start=_floor(job.size), step=_floor(job.step)).cache()
    totals = events.group_by("start", "step").agg(TOTALS).cache()
    firsts = events.group_by("start", job.distinct).agg(pl.min("step"))
    firsts = firsts.group_by("start", "step").len("values")
    periods = totals.select("start", step="start").unique()
    steps = _spread(periods, "step", range(0, job.size, job.step))
    for changes in (totals, firsts):
        steps = steps.join(changes, on=["start", "step"], how="left")
    so_far = pl.col("events", "amount", "values").fill_null(0).cum_sum().over("start")
    steps = steps.sort("step").select("start", pl.col("step") + job.step, pl.lit(""), so_far)
    return steps.filter(pl.col("events") > 0)


def _sessions(job: Job, events: pl.LazyFrame) -> pl.LazyFrame:
    name = pl.col(job.by)
    opens = (EVENT_TIME.diff() > job.gap) | (name != name.shift())
    events = events.with_columns(name.cast(pl.Categorical)).sort(name.to_physical(), EVENT_TIME)
    sessions = events.with_columns(session=opens.fill_null(True).cum_sum()).group_by("session")
    end = (EVENT_TIME.max() + job.gap).alias("end")
    return sessions.agg(EVENT_TIME.min(), end, name.first(), *TOTALS).drop("session")


def _spread(rows: pl.LazyFrame, column: str, offsets: range) -> pl.LazyFrame:
    """Each row once for every offset, with that added to the column."""
    rows = rows.join(pl.LazyFrame({"offset": offsets}), how="cross")
    return rows.with_columns(pl.col(column) + pl.col("offset")).drop("offset")


def _floor(length: int) -> pl.Expr:
    return EVENT_TIME // length * length


def _nearest_rank(values: pl.Expr, percent: int) -> pl.Expr:
    return values.quantile(percent / 100, "equiprobable").cast(pl.Int64)


def _as_integer(name: str) -> pl.Expr:
    if name == "amount":
        return (pl.col(name) * 100).round().cast(pl.Int64)
    if not name.endswith("_time"):
        return pl.col(name)
    return pl.col(name).str.to_datetime("%Y-%m-%dT%H:%M:%S%.fZ").dt.epoch("s")


def _rows(query: pl.LazyFrame) -> list[tuple]:
    return query.collect(engine="streaming").rows()
