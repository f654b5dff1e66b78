"""What each writer's Parquet looks like to other readers."""

import os
import pty
import signal
import subprocess
import sys
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import wmark

JOB = {"size": 300, "lateness": 5, "by": "key", "avg": "amount", "distinct": "user"}


def assert_holds(path, rows):
    table = pq.read_table(path)
    assert table.schema.types == [
        pa.string() if kind == pa.large_string() else kind for kind in rows.schema.types
    ]
    from_duckdb = pa.table(duckdb.read_parquet(str(path)))
    for read in (table, from_duckdb, pl.read_parquet(path).to_arrow()):
        assert read.cast(rows.schema).equals(rows)


def test_run_join_and_show(table_wm, events_path, tmp_path):
    path = tmp_path / "rows.parquet"
    table_wm.lines("run", events_path, output=path, **JOB)
    assert_holds(path, wmark.run(events_path, **JOB))

    pairing = {"on": "id", "between": "0,1", "lateness": 5}
    table_wm.lines("join", events_path, events_path, output=path, **pairing)
    assert_holds(path, wmark.join(events_path, events_path, **pairing))

    table_wm.lines("run", events_path, ledger=tmp_path / "job.db", **JOB)
    for view in ("latest", "corrections", "open", "missed"):
        table_wm.lines("show", tmp_path / "job.db", save=path, view=view)
        assert_holds(path, wmark.Ledger(tmp_path / "job.db").show(view=view))


def test_from_the_package(events, tmp_path):
    path = tmp_path / "rows.parquet"
    assert wmark.summary(wmark.run(events, output=path, **JOB))["read"] == len(events)
    assert_holds(path, wmark.run(events, **JOB))
    wmark.run(events, ledger=tmp_path / "job.db", **JOB)
    wmark.Ledger(tmp_path / "job.db").show(save=path)
    assert_holds(path, wmark.Ledger(tmp_path / "job.db").show())


def test_many_rows_are_several_row_groups(table_wm, events_path, tmp_path):
    job = {"size": 600, "slide": 30, "lateness": "2h", "by": "id"}
    table_wm.lines("run", events_path, output=tmp_path / "rows.parquet", **job)
    assert pq.read_metadata(tmp_path / "rows.parquet").num_row_groups > 2
    assert_holds(tmp_path / "rows.parquet", wmark.run(events_path, **job))


def test_no_rows_are_a_valid_file(table_wm, tmp_path):
    (tmp_path / "empty.jsonl").touch()
    table_wm.lines("run", tmp_path / "empty.jsonl", output=tmp_path / "rows.parquet", **JOB)
    assert_holds(tmp_path / "rows.parquet", wmark.run(tmp_path / "empty.jsonl", **JOB))


def test_a_number_is_exact_or_refused(table_wm, tmp_path):
    source, path = tmp_path / "a.csv", tmp_path / "rows.parquet"
    greatest = "9" * 26 + "." + "9" * 12
    for amount, code in ((greatest, 0), ("1e26", 4)):
        source.write_text(f"event_time,amount\n1,-{amount}\n")
        assert table_wm.attempt("run", source, output=path, size=1, lateness=0).returncode == code
        assert pq.read_table(path)["amount"].to_pylist() == [Decimal("-" + greatest)]


def test_never_on_a_terminal(wm, events_path):
    screen, terminal = pty.openpty()
    for output in ("-", os.ttyname(terminal)):
        job = ["run", events_path, "--size=1", "--lateness=0", "--format=parquet", "-o", output]
        outcome = subprocess.run(
            [wm.path, *job], stdout=terminal, stderr=subprocess.PIPE, timeout=60, check=False
        )
        assert (outcome.returncode, b"not for a terminal" in outcome.stderr) == (2, True)
    os.close(screen)
    os.close(terminal)


def test_ctrl_c_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "rows.parquet"
    path.write_text("earlier")
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    program = f"import wmark; wmark.run({str(pipe)!r}, size=1, lateness=0, output={str(path)!r})"
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as child:
        with pipe.open("w") as source:
            # More than a pipe holds, so the job is reading by the time that this returns.
            source.writelines(f'{{"event_time":{time},"amount":1}}\n' for time in range(50_000))
            source.flush()
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == -signal.SIGINT
        assert b"KeyboardInterrupt" in child.stderr.read()
    assert path.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [pipe, path]
