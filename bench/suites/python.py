"""`close` on Parquet, on an Arrow table, through Python and on Spark. Python's times leave out its
start and imports. Spark's leave out the cluster's start, and its memory is the driver's alone.
"""

from functools import partial
from pathlib import Path

import duckdb

import answers
import table
from harness import Harness
from suites.audit import against_peers, judged
from table import Cases, Finding, Row
from workload import AUDIT_FLAGS, DAY, Source

FILES = 4
COPIES = 8  # Spark's input is the events so many times over, each copy a day later.


def cases(harness: Harness) -> Cases:
    parquet = harness.inputs.parquet
    yield "close, Parquet", lambda: against_peers(harness, "close", parquet(), 1.5)
    yield "close, Parquet through PyArrow", lambda: _package(harness, parquet(), 1.2)
    yield "close, Arrow table in memory", lambda: _package(harness, harness.inputs.table(), 3)
    yield "close, a JSON Lines path through Python", partial(_path, harness)
    yield "close on Spark, two executors", lambda: _spark(harness, parquet().path)


def _copy(query: str, path: Path) -> None:
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.execute(f"COPY ({query}) TO ? (FORMAT parquet)", [str(path)])


def _package(harness: Harness, source: Source, factor: float) -> Row:
    return judged(harness, harness.time_peer("python", "close", source), "close", source, factor)


def _path(harness: Harness) -> Row:
    source = harness.inputs.base()
    cli = harness.time_wm("close", source.path, *AUDIT_FLAGS["close"])
    package = harness.time_peer("python", "close", source)
    answers.require_same(package.output, answers.parse_json(cli.output), "the command")
    return Row(package, [table.time_within(package, cli, 1.1)], {"wm": cli})


def _spark(harness: Harness, base: Path) -> Row:
    small, large = harness.empty_folder("spark-small"), harness.empty_folder("spark-large")
    copies = COPIES // FILES
    for number in range(FILES):
        days = range(number * copies, (number + 1) * copies)
        query = " UNION ALL ".join(
            f"SELECT event_time + {day * DAY} AS event_time, ingest_time + {2 * day * DAY} AS "
            f"ingest_time, amount FROM '{base}'"
            for day in days
        )
        _copy(query, large / f"{number}.parquet")
        _copy(f"{query} LIMIT 1", small / f"{number}.parquet")
    local = harness.time_peer("python", "close", Source(large), repeat=1)
    one, two = (
        harness.time_peer("python", "spark", count, small, large, min(harness.repeat, 2), repeat=1)
        for count in (1, 2)
    )
    for run in (one, two):
        answers.require_same(run.output[0], local.output, "one machine")
    events, fixed = harness.inputs.events * COPIES, two.output[1]
    core_seconds = 2 * max(two.seconds - fixed, 0) / events
    findings = [
        Finding(f"{events:,} events, {one.seconds / two.seconds:.2f}x as fast as one executor"),
        Finding(f"fixed time {table.duration(fixed)}, {core_seconds * 1e9:.0f} core-ns an event"),
        Finding(f"10 billion events: {core_seconds * 1e10 / 60:.1f} core-minutes"),
    ]
    return Row(two, findings, {"one executor": one, "no Spark": local})
