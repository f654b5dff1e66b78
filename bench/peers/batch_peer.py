"""The tasks of the batch engines: DuckDB, Polars and ClickHouse."""

import importlib
from pathlib import Path

from peers import timed
from peers.audit import COMMANDS
from process import Measurement
from workload import Job, Source


def audit(engine: str, command: str, source: Source) -> Measurement:
    queries = _queries(engine, source)
    return timed(lambda: COMMANDS[command](queries, source))


def windows(engine: str, job: Job, source: Source, csv: Path) -> Measurement:
    """Writes each window's final values, which takes no watermark."""
    queries = _queries(engine, source)
    return timed(lambda: queries.write_windows(job, csv))


def pairs(engine: str, left: Source, right: Source, csv: Path) -> Measurement:
    queries = _queries(engine, left)
    return timed(lambda: queries.write_pairs(right, csv))


def _queries(engine: str, source: Source):
    return importlib.import_module(f"peers.{engine.lower()}_peer").Queries(source)
