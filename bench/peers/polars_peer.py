"""Polars' queries, on its streaming engine, which beats the in-memory one on these inputs."""

from decimal import Decimal

import polars as pl

from peers.audit import time_command
from process import Measurement
from workload import LATENESS, NESTED_PARENTS, SIZE, Source

EVENT_TIME = pl.col("event_time")
NEWEST = EVENT_TIME.cum_max()
WINDOW_START = EVENT_TIME // SIZE * SIZE


def audit(command: str, source: Source) -> Measurement:
    return time_command(command, Queries(source))


class Queries:
    """Keys are computed in a `select`: a running maximum inside `group_by` is slower."""

    def __init__(self, source: Source):
        self._source = source

    def lags(self) -> list[tuple]:
        events = self._scan("event_time", "ingest_time").select(
            lag=pl.col("ingest_time") - EVENT_TIME, out_of_order=EVENT_TIME.lt(NEWEST)
        )
        return _rows(events.group_by("lag", "out_of_order").len())

    def progress(self) -> tuple:
        distinct = self._scan("event_time").select(NEWEST).unique()
        return _rows(distinct.select(EVENT_TIME.max(), pl.len()))[0]

    def totals(self) -> list[tuple]:
        return self._grouped(with_amount=True, start=WINDOW_START)

    def totals_by_lateness(self, with_amount: bool) -> list[tuple]:
        is_late = NEWEST - LATENESS >= WINDOW_START + SIZE
        return self._grouped(with_amount, start=WINDOW_START, late=is_late)

    def _grouped(self, with_amount: bool, **keys: pl.Expr) -> list[tuple]:
        summed = ["amount"] if with_amount else []
        events = self._scan("event_time", *summed).select(*summed, **keys)
        rows = _rows(events.group_by(*keys).agg(pl.len(), *map(pl.sum, summed)))
        if with_amount and self._source.textual:
            return [(*others, Decimal(cents).scaleb(-2)) for *others, cents in rows]
        return rows

    def _scan(self, *names: str) -> pl.LazyFrame:
        """Just these fields, as integers: times in epoch seconds, decimal amounts in cents."""
        source = self._source
        integers = dict.fromkeys(names, pl.Int64)
        if source.is_csv:
            return pl.scan_csv(source.path, schema_overrides=integers, infer_schema=False)
        if source.nested:
            schema = {NESTED_PARENTS[name]: pl.Struct({name: pl.Int64}) for name in names}
            return pl.scan_ndjson(source.path, schema=schema).unnest(*schema)
        if source.textual:
            # Its JSON reader refuses fractions as Decimal, and as Datetime it is many times
            # slower than reading strings and parsing them with a known format.
            schema = {name: pl.Float64 if name == "amount" else pl.String for name in names}
            return pl.scan_ndjson(source.path, schema=schema).select(map(_as_integer, names))
        return pl.scan_ndjson(source.path, schema=integers)


def _as_integer(name: str) -> pl.Expr:
    if name == "amount":
        return (pl.col(name) * 100).round().cast(pl.Int64)
    return pl.col(name).str.to_datetime("%Y-%m-%dT%H:%M:%SZ").dt.epoch("s")


def _rows(query: pl.LazyFrame) -> list[tuple]:
    return query.collect(engine="streaming").rows()
