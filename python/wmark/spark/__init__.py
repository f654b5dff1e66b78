"""The audit commands, `tune` and fixed-window `run` on Spark, with exactly one machine's results.

A source is paths that every executor can read, or `Ordered(frame, by=column)`. The work runs in
the active SparkSession.
"""

from collections.abc import Iterator, Mapping

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from wmark import _native
from wmark._errors import UsageError
from wmark._flags import Flag
from wmark._results import Json, parse_json, to_table
from wmark._sources import prepare
from wmark.spark._pieces import Ordered, Pieces, SparkSource, cut

__all__ = ["Ordered", "agg", "close", "late", "run", "skew", "tune", "watermark", "windows"]


def skew(source: SparkSource, **flags: Flag) -> Json:
    """How long events take to arrive, and how many are out of order."""
    return _audit("skew", source, flags)


def watermark(source: SparkSource, **flags: Flag) -> Json:
    """Where the watermark ends, and how often it moved."""
    return _audit("watermark", source, flags)


def windows(source: SparkSource, **flags: Flag) -> Json:
    """Each window's total, counting every event."""
    return _audit("windows", source, flags)


def late(source: SparkSource, **flags: Flag) -> Json:
    """The events that came after their window had sealed."""
    return _audit("late", source, flags)


def agg(source: SparkSource, **flags: Flag) -> Json:
    """Each window's total under `policy`, which is "update" or "drop"."""
    return _audit("agg", source, flags)


def close(source: SparkSource, **flags: Flag) -> Json:
    """Each window's sealed value, its corrections and its final value."""
    return _audit("close", source, flags)


def tune(source: SparkSource, **flags: Flag) -> Json:
    """The least lateness that keeps `target` of the events on time, and what others cost."""
    return _audit("tune", source, flags)


def run(source: SparkSource, *, buckets: int | None = None, **flags: Flag) -> DataFrame:
    """Each window and group's seal, and one correction for all that came late, in no order.

    The windows are computed when the result is used, in `buckets` tasks (default: one a piece).
    """
    if buckets is not None and buckets < 1:
        raise UsageError("buckets must be 1 or more")
    pieces, starts = _begin("run", source, flags)
    count = buckets or max(len(starts), 1)
    shared = pieces.session.sparkContext.broadcast(starts)

    def rows_of(parcels: Iterator[bytes]) -> pa.Table:
        return to_table(_call("run", flags).print_bucket(parcels)[1]).drop_columns("watermark")

    schema = pa.schema(
        field.with_type(pa.string()) if field.type == pa.large_string() else field
        for field in rows_of(iter(())).schema
    )

    def aggregate(parcels: pa.Table) -> pa.Table:
        in_order = pc.sort_indices(parcels, [("piece", "ascending"), ("part", "ascending")])
        data = parcels["data"]
        return rows_of(data[row].as_py() for row in in_order.to_pylist()).cast(schema)

    parcels = pieces.map(lambda piece, call: call.scatter(shared.value[piece], count))
    return parcels.groupBy("key").applyInArrow(aggregate, from_arrow_schema(schema))


def _audit(command: str, source: SparkSource, flags: Mapping[str, Flag]) -> Json:
    pieces, starts = _begin(command, source, flags)
    shared = pieces.session.sparkContext.broadcast(starts)

    def merged(lateness: int | None) -> Json:
        tallies = pieces.collect(lambda piece, call: call.tally(shared.value[piece], lateness))
        whole = prepare(command, pieces.names, flags, b"json")
        return parse_json(whole.print_tallies(iter(tallies.values()))[0])

    try:
        answer = merged(None)
        if command != "tune" or answer["lateness"] is None:
            return answer
        # What each window and cohort loses can be counted only once the lateness is chosen.
        return merged(int(answer["lateness"] * 10**6))
    finally:
        shared.destroy()


def _begin(
    command: str, source: SparkSource, flags: Mapping[str, Flag]
) -> tuple[Pieces, dict[int, bytes]]:
    """Cut the source up, and find the watermark's state at the start of each piece."""
    _call(command, flags).check_spreadable()
    pieces = cut(source, command, flags)
    outlines = pieces.collect(lambda _, call: call.outline())
    starts = _call(command, flags).starts(list(outlines.values()))
    return pieces, dict(zip(outlines, starts, strict=True))


def _call(command: str, flags: Mapping[str, Flag]) -> _native.Call:
    """For a step that reads no events."""
    return prepare(command, "<pieces>", flags)
