"""Tables and Parquet: wm's Python package and Spark, and the peers' `close` on the same data."""

import os
import sys
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

import wmark
from peers import duckdb_peer, polars_peer, timed
from peers.audit import time_command
from process import Measurement
from workload import LATENESS, SIZE, Source


def package(path: Path, in_memory: bool) -> Measurement:
    source = pq.read_table(path) if in_memory else path
    return timed(lambda: wmark.close(source, size=SIZE, lateness=LATENESS))


def with_polars(path: Path, in_memory: bool) -> Measurement:
    frame = pl.read_parquet(path).lazy() if in_memory else pl.scan_parquet(path)

    class Queries(polars_peer.Queries):
        def _scan(self, *names: str) -> pl.LazyFrame:
            return frame

    return time_command("close", Queries(Source(path)))


def with_duckdb(path: Path) -> Measurement:
    class Queries(duckdb_peer.Queries):
        def _in_order(self, *names: str) -> str:
            return "events"

    queries = Queries(Source(path))
    queries._database.register("events", pq.read_table(path))
    return time_command("close", queries)


def spark(executors: int, small: Path, large: Path, repeat: int) -> Measurement:
    """The time is that of the large folder; the output has its answer and the small one's time."""
    import pyspark

    import wmark.spark

    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = os.environ["SPARK_LOCAL_HOSTNAME"] = "127.0.0.1"
    os.environ["SPARK_HOME"] = str(Path(pyspark.__file__).parent)

    def best(folder: Path, runs: int) -> Measurement:
        def close() -> dict:
            return wmark.spark.close(folder, size=SIZE, lateness=LATENESS, threads=1)

        return min((timed(close) for _ in range(runs)), key=lambda run: run.seconds)

    builder = pyspark.sql.SparkSession.builder.master(f"local-cluster[{executors},1,1024]")
    with builder.config("spark.ui.enabled", False).getOrCreate():
        fixed, whole = best(small, repeat + 1), best(large, repeat)  # The first run warms up.
    return Measurement(whole.seconds, 0, (whole.output, fixed.seconds))
