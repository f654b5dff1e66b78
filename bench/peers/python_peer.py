"""wm's own Python package, in one process and on Spark."""

import os
import sys
from pathlib import Path

import pyarrow as pa

import wmark
from peers import timed
from process import BenchmarkError, Measurement
from workload import LATENESS, SIZE, Job, Source


def close(source: Source) -> Measurement:
    events = _events(source)
    return timed(lambda: wmark.close(events, size=SIZE, lateness=LATENESS))


def run(job: Job, source: Source, with_answer: bool = False) -> Measurement:
    events = _events(source)
    rows = timed(lambda: wmark.run(events, **job.options("update")))
    if not with_answer:
        return Measurement(rows.seconds, 0)
    times = (rows.output[name].cast(pa.int64()) for name in ("window_start", "window_end"))
    starts, ends = ([time // 10**6 for time in column.to_pylist()] for column in times)
    names, events, amounts = (rows.output[n].to_pylist() for n in (job.by, "events", "amount"))
    windows = zip(starts, ends, names, strict=True)
    return Measurement(0, 0, dict(zip(windows, zip(events, amounts, strict=True), strict=True)))


def command(words: tuple[str, ...]) -> Measurement:
    """Any command, without the start of a process."""
    run = timed(lambda: wmark._native.main([os.fsencode(word) for word in words]))
    if run.output != 0:
        raise BenchmarkError(f"wm {' '.join(words)} exited with {run.output}")
    return run


def _events(source: Source) -> object:
    return source.as_arrow() if source.in_memory else source.path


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
