"""Spark itself, with two executor processes on loopback."""

import itertools
import os
import random
import re
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from test_spread import AUDITS, VALUES, hard_stream, settled

import wmark
import wmark.spark
from wmark.spark import Ordered, _pieces

EVENTS = hard_stream(random.Random(1))
WATERMARK = {"partition_by": "part", "max_future": "5m"}


@pytest.fixture(scope="module", autouse=True)
def session():
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = os.environ["SPARK_LOCAL_HOSTNAME"] = "127.0.0.1"
    os.environ["SPARK_HOME"] = str(Path(pyspark.__file__).parent)
    # These JVMs are too short-lived for the optimising compiler to pay.
    os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {"spark.ui.enabled": False, "spark.sql.shuffle.partitions": 2}
    builder = pyspark.sql.SparkSession.builder.master("local-cluster[2,1,1024]")
    with builder.config(map=settings).getOrCreate() as started:
        yield started


def files(folder, *cuts):
    for number, (begin, end) in enumerate(itertools.pairwise([0, *cuts, len(EVENTS)])):
        pq.write_table(EVENTS[begin:end], folder / f"{number}.parquet")
    return folder


def assert_same_run(source, **flags):
    rows = wmark.spark.run(source, **flags).toArrow().to_pylist()
    assert settled(rows) == settled(wmark.run(EVENTS, **flags).to_pylist())


@pytest.mark.parametrize("command", AUDITS)
def test_files(command, tmp_path):
    flags = AUDITS[command] | WATERMARK
    folder = files(tmp_path, *sorted(random.Random(command).choices(range(400), k=2)))
    assert getattr(wmark.spark, command)(folder, **flags) == getattr(wmark, command)(
        folder, **flags
    )


def test_tune_without_events(tmp_path):
    (tmp_path / "empty.jsonl").touch()
    assert wmark.spark.tune(tmp_path, size=60) == wmark.tune(tmp_path, size=60)


def test_run_over_files(tmp_path):
    assert_same_run(files(tmp_path, 100, 100, 101), size=60, slide=20, **VALUES, **WATERMARK)


def test_data_frame(session):
    frame = session.createDataFrame(EVENTS.sort_by("event_time")).repartition(2)
    flags = AUDITS["close"] | WATERMARK
    expected = wmark.close(EVENTS, **flags)
    assert wmark.spark.close(Ordered(frame, "ingest_time", pieces=7), **flags) == expected
    assert_same_run(Ordered(frame, "ingest_time"), size=60, **VALUES)
    with pytest.raises(wmark.BadDataError, match="repeats"):
        wmark.spark.skew(Ordered(frame, "key", pieces=1))


def test_failed_tasks_are_retried(tmp_path, tmp_path_factory, monkeypatch):
    failures = tmp_path_factory.mktemp("failures")
    as_table = _pieces._as_table

    def fail_once_the_work_is_done(piece, parts):
        task = pyspark.TaskContext.get()
        if piece == 1 and task.attemptNumber() == 0:
            (failures / str(task.stageId())).touch()
            raise RuntimeError("a planned failure")
        return as_table(piece, parts)

    monkeypatch.setattr(_pieces, "_as_table", fail_once_the_work_is_done)
    folder = files(tmp_path, 150, 300)
    assert wmark.spark.close(folder, **AUDITS["close"]) == wmark.close(EVENTS, **AUDITS["close"])
    assert_same_run(folder, size=60, **VALUES)
    assert len(list(failures.iterdir())) == 4


def test_refusals(tmp_path):
    with pytest.raises(wmark.UsageError, match="silence depends on"):
        wmark.spark.late(tmp_path, size=60, lateness=0, idle_timeout="1m")
    with pytest.raises(wmark.UsageError, match="every value"):
        wmark.spark.run(tmp_path, size=60, lateness=0, dedupe="key")
    pq.write_table(EVENTS[200:], tmp_path / "a")
    pq.write_table(EVENTS[:200], tmp_path / "b")
    with pytest.raises(wmark.BadDataError, match="not in arrival order"):
        wmark.spark.tune(tmp_path, size=60)


@pytest.mark.parametrize("pages", ["docs", "tests/docs/released"])
def test_documentation(pages, tmp_path, events):
    page = Path(__file__).parents[2] / pages / "spark.md"
    [example] = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    (tmp_path / "events").mkdir()
    numbered = events.append_column("offset", pa.array(range(len(events))))
    pq.write_table(numbered, tmp_path / "events/0.parquet")
    for folder in ("events/", "hours"):
        example = example.replace(f'"{folder}"', repr(str(tmp_path / folder)))
    exec(example, {})
    assert pq.read_table(tmp_path / "hours").num_rows >= 2
