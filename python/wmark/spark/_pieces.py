"""Cut a source into consecutive pieces, and run a step of the engine on each in the executors."""

import logging
import os
import pathlib
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.types import NumericType, TimestampType

from wmark import _native
from wmark._errors import BadDataError, Error, UsageError
from wmark._flags import Flag, Path
from wmark._sources import Source, prepare

_ROWS_PER_PIECE = 2_000_000
_PIECE, _ORDER = "wmark_piece", "wmark_order"
_PARTS = "piece long, part long, key long, data binary"
_LOG = logging.getLogger("wmark")


@dataclass(frozen=True)
class Ordered:
    """A DataFrame whose column `by`, a number or a timestamp with no repeats, gives arrival order.

    It is cut into `pieces` ranges of that column (default: about two million rows each).
    """

    frame: DataFrame
    by: str
    pieces: int | None = None


type SparkSource = Path | Sequence[Path] | Ordered
type Parts = Iterable[tuple[int, bytes]]
# Takes a piece's number, and a function that opens the piece.
type Task = Callable[[int, Callable[[], Source]], Parts]


@dataclass(frozen=True)
class Pieces:
    session: SparkSession
    names: list[str]
    command: str
    flags: Mapping[str, Flag]
    apply: Callable[[Task], DataFrame]
    told: set[str] = field(default_factory=set)

    def map(self, step: Callable[[int, _native.Call], Parts]) -> DataFrame:
        """The keyed parts that the step makes of each piece."""
        command, flags = self.command, self.flags
        return self.apply(lambda piece, load: step(piece, prepare(command, load(), flags)))

    def collect(self, step: Callable[[int, _native.Call], bytes]) -> dict[int, bytes]:
        """The results by piece, in order. Their notices and errors are told here, on the driver."""
        command, flags = self.command, self.flags

        def task(piece: int, load: Callable[[], Source]) -> Parts:
            notices: list[str] = []
            outcome: bytes | Error

            def keep(record: logging.LogRecord) -> bool:
                notices.append(record.getMessage())
                return False

            _LOG.addFilter(keep)
            try:
                outcome = step(piece, prepare(command, load(), flags))
            except (BadDataError, UsageError) as error:  # Another try would end the same way.
                outcome = error
            finally:
                _LOG.removeFilter(keep)
            return [(0, pickle.dumps((outcome, notices)))]

        parts = {row.piece: pickle.loads(row.data) for row in self.apply(task).collect()}
        results = {}
        for piece, (outcome, notices) in sorted(parts.items()):
            if isinstance(outcome, Error):
                raise outcome
            for notice in notices:
                if notice not in self.told:
                    self.told.add(notice)
                    _LOG.warning(notice)
            results[piece] = outcome
        return results


def cut(source: SparkSource, command: str, flags: Mapping[str, Flag]) -> Pieces:
    if isinstance(source, Ordered):
        return Pieces(source.frame.sparkSession, ["<table>"], command, flags, _by_range(source))
    if isinstance(source, DataFrame):
        raise TypeError("a DataFrame has no order; give wmark.spark.Ordered(frame, by=column)")
    names = [
        os.fspath(path) for path in ([source] if isinstance(source, str | os.PathLike) else source)
    ]
    session = SparkSession.active()
    return Pieces(session, names, command, flags, _by_file(session, names))


def _by_file(session: SparkSession, names: list[str]) -> Callable[[Task], DataFrame]:
    found = _native.expand_paths([os.fsencode(name) for name in names])
    paths = [str(pathlib.Path(os.fsdecode(path)).absolute()) for path in found]

    def apply(task: Task) -> DataFrame:
        def on_numbers(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                for piece in batch["id"].to_pylist():
                    yield from _as_table(
                        piece, task(piece, partial(str, paths[piece]))
                    ).to_batches()

        numbers = session.range(len(paths), numPartitions=max(len(paths), 1))
        return numbers.mapInArrow(on_numbers, _PARTS)

    return apply


def _by_range(source: Ordered) -> Callable[[Task], DataFrame]:
    """The bounds are found once, so that every pass and every retry sees the same pieces."""
    by, session = source.by, source.frame.sparkSession
    order = source.frame[by]
    if source.frame.schema[by].dataType.typeName() == "timestamp_ntz":
        place = sql.timestamp_diff(
            "MICROSECOND", sql.lit("1970-01-01").cast("timestamp_ntz"), order
        )
    elif isinstance(source.frame.schema[by].dataType, NumericType | TimestampType):
        place = order
    else:
        raise UsageError(f"{by} is not a number or a timestamp")
    placed = source.frame.withColumn(_ORDER, place.cast("double"))
    count = source.pieces or max(
        session.sparkContext.defaultParallelism, source.frame.count() // _ROWS_PER_PIECE
    )
    shares = [piece / count for piece in range(1, count)]
    bounds = placed.approxQuantile(_ORDER, shares, 0.1 / count) if shares else []
    passed = sql.filter(sql.lit(bounds).cast("array<double>"), lambda bound: bound < placed[_ORDER])
    grouped = placed.withColumn(_PIECE, sql.size(passed)).drop(_ORDER).groupBy(_PIECE)

    def apply(task: Task) -> DataFrame:
        def on_range(rows: pa.Table) -> pa.Table:
            piece = rows[_PIECE][0].as_py()
            return _as_table(piece, task(piece, lambda: _in_order(rows.drop_columns(_PIECE), by)))

        return grouped.applyInArrow(on_range, _PARTS)

    return apply


def _in_order(rows: pa.Table, by: str) -> pa.Table:
    if pc.count_distinct(rows[by]).as_py() < len(rows):
        raise BadDataError(f"{by} has nulls or repeats, so it does not settle the arrival order")
    return rows.sort_by(by)


def _as_table(piece: int, parts: Parts) -> pa.Table:
    types = {"piece": pa.int64(), "part": pa.int64(), "key": pa.int64(), "data": pa.binary()}
    rows = [
        {"piece": piece, "part": part, "key": key, "data": data}
        for part, (key, data) in enumerate(parts)
    ]
    return pa.Table.from_pylist(rows, pa.schema(types))
