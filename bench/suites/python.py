"""`close` on Parquet, on an Arrow table, through Python and on Spark. Python's times leave out its
start and imports. Spark's leave out the cluster's start, and its memory is the driver's alone.
"""

import os
from functools import cache, partial
from pathlib import Path

import duckdb

import answers
import table
from harness import Harness
from process import Measurement
from table import Cases, Finding, Row
from workload import AUDIT_FLAGS, DAY

FILES = 4
COPIES = 8  # Spark's input is the events so many times over, each copy a day later.


def cases(harness: Harness) -> Cases:
    parquet = cache(partial(_parquet, harness))
    if harness.wm.with_name("wmark_arrow.so").exists():
        yield (
            "close, Parquet",
            lambda: _against_polars(harness, parquet(), _cli(harness, parquet())),
        )
    yield (
        "close, Parquet through PyArrow",
        lambda: _against_polars(harness, parquet(), _package(harness, parquet(), False)),
    )
    yield "close, Arrow table in memory", lambda: _in_memory(harness, parquet())
    yield "close, a JSON Lines path through Python", partial(_path, harness)
    yield "close on Spark, two executors", lambda: _spark(harness, parquet())


def _parquet(harness: Harness) -> Path:
    path = harness.scratch / "base.parquet"
    _copy(f"FROM read_json('{harness.inputs.base().path}')", path)
    os.sync()
    return path


def _copy(query: str, path: Path) -> None:
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        database.execute(f"COPY ({query}) TO ? (FORMAT parquet)", [str(path)])


def _cli(harness: Harness, path: Path) -> Measurement:
    run = harness.time_wm("close", path, *AUDIT_FLAGS["close"])
    return Measurement(run.seconds, run.peak_bytes, answers.parse_audit(run.output))


def _package(harness: Harness, path: Path, in_memory: bool) -> Measurement:
    return harness.time_peer("python", "package", path, in_memory)


def _judged(harness: Harness, wm: Measurement, factor: float, **tasks: tuple) -> Row:
    peers = {}
    for name, task in tasks.items() if harness.with_peers else ():
        peers[name] = harness.time_peer("python", *task)
        answers.require_same(wm.output, peers[name].output, name)
    return Row(wm, [table.faster_than(wm, peers, factor)], peers)


def _against_polars(harness: Harness, path: Path, wm: Measurement) -> Row:
    return _judged(harness, wm, 1.2, Polars=("with_polars", path, False))


def _in_memory(harness: Harness, path: Path) -> Row:
    wm = _package(harness, path, True)
    return _judged(harness, wm, 3, Polars=("with_polars", path, True), DuckDB=("with_duckdb", path))


def _path(harness: Harness) -> Row:
    path = harness.inputs.base().path
    cli, package = _cli(harness, path), _package(harness, path, False)
    answers.require_same(package.output, cli.output, "the command")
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
    local = harness.time_peer("python", "package", large, False, repeat=1)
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
