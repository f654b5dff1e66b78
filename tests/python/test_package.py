"""Rows, ledgers, errors, threads and the documentation."""

import doctest
import itertools
import re
import signal
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

import wmark

JOB = {"size": 300, "slide": 60, "lateness": 5, "by": "key", "max": "amount", "distinct": "user"}


def flattened(row):
    """A JSON row as a table has it, without its nulls."""
    nested = {**row.pop("group"), **row.pop("values", {})}
    nested |= {f"delta_{name}": value for name, value in row.pop("delta", {}).items()}
    for name in {"window_start", "window_end", "watermark", "published_at"} & set(row):
        row[name] = datetime.fromtimestamp(0, UTC) + timedelta(microseconds=int(row[name] * 10**6))
    return without_nulls(row | nested)


def without_nulls(row):
    return {name: value for name, value in row.items() if value is not None}


def assert_same_rows(table, lines):
    table.validate(full=True)
    assert lines
    assert list(map(without_nulls, table.to_pylist())) == list(map(flattened, lines))


def test_run_gives_the_commands_rows(wm, events, events_path):
    rows = wmark.run(events, **JOB)
    assert_same_rows(rows, wm.lines("run", events_path, **JOB))
    assert wmark.summary(rows)["read"] == len(events)
    assert wmark.run(events.slice(0, 0), **JOB).schema == rows.schema


@pytest.mark.parametrize("size", [37, 6000])
def test_job_gives_the_rows_of_run(events, size):
    job = wmark.Job(**JOB)
    parts = [job.add(batch) for batch in events.to_batches(size)]
    assert sum(map(len, parts)) > 0
    assert pa.concat_tables([*parts, job.finish()]).equals(wmark.run(events, **JOB))
    assert job.summary()["read"] == len(events)


def test_job_goes_on_after_a_bad_row():
    job = wmark.Job(size=60, lateness=0)
    with pytest.raises(wmark.BadDataError, match="<batch>:3"):
        job.add(pa.table({"event_time": [1, 61, None], "amount": [1, 2, 4]}))
    assert job.seal_through(datetime.fromtimestamp(120, UTC))["amount"].to_pylist() == [1, 2]
    with pytest.raises(wmark.UsageError, match="ledger"):
        wmark.Job(size=60, lateness=0, ledger="job.db")


def test_ledger(wm, events, tmp_path):
    ledger = wmark.Ledger(tmp_path / "job.db")
    parts = [
        wmark.run(events.slice(0, 9000), ledger=ledger.path, **JOB),
        wmark.run(events.slice(9000), ledger=ledger.path, final=True, **JOB),
    ]
    assert sum(map(len, parts)) == len(ledger.show(view="sealed")) + len(
        ledger.show(view="corrections")
    )
    assert_same_rows(ledger.show(), wm.lines("show", ledger.path))
    key = events["key"][0].as_py()
    assert set(ledger.show(where={"key": key})["key"].to_pylist()) == {key}
    assert ledger.explain() == wm("explain", ledger.path)
    assert ledger.verify() == wm("verify", ledger.path)


def test_text_from_events_stays_text_in_a_notebook(tmp_path):
    events = pa.table({"event_time": [1, 99, 2], "amount": [1, 2, 4], "kind": ["<img>"] * 3})
    rows = wmark.run(events, size=60, lateness=0, by="kind", ledger=tmp_path / "job.db")
    assert set(rows["group_kind"].to_pylist()) == {"<img>"}
    page = wmark.Ledger(tmp_path / "job.db").explain()._repr_html_()
    assert "&lt;img&gt;" in page and "<img>" not in page
    assert wmark.report(events, size=60, by="kind")._repr_html_().count("<") == 2


def test_arguments_and_decimals_are_exact():
    events = pa.table({"event_time": [0, 0], "amount": [0.1, 0.2]})
    for size in (0.25, "250ms", Decimal("0.25"), timedelta(milliseconds=250)):
        answer = wmark.windows(events, size=size)
        assert (answer["size"], answer["windows"]["0"]["amount"]) == (0.25, Decimal("0.3"))
    huge = pa.table({"event_time": [0], "amount": [str(10**26)]})
    with pytest.raises(wmark.BadDataError, match="38 digits"):
        wmark.run(huge, size=1, lateness=0)


def test_errors_and_notices(events, caplog):
    with pytest.raises(FileNotFoundError, match="--absent"):
        wmark.skew("--absent")
    with pytest.raises(wmark.UsageError, match="--sise"):
        wmark.windows(events, sise=60)
    with pytest.raises(wmark.BadDataError, match=r'"price".*"region"'):
        wmark.windows(events, size=60, amount="price")
    with pytest.raises(TypeError, match="dict"):
        wmark.skew({"event_time": [1]})
    wmark.late(events.sort_by("event_time"), size=60, lateness=0)
    assert "not in arrival order" in caplog.text


def test_keywords_are_checked_against_the_table(events):
    with pytest.raises(wmark.UsageError, match="--size needs a value"):
        wmark.windows(events, size=True)
    with pytest.raises(wmark.UsageError, match="--keep-order takes no value"):
        wmark.windows(events, size=60, keep_order="no")
    with pytest.raises(wmark.UsageError, match="--emit latest"):
        wmark.Job(size=60, lateness=0, emit="latest")
    assert wmark.Job(size=60, lateness=0, memory="1GiB").add(events).num_rows > 0


def test_a_table_does_not_hide_a_file_of_its_label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("<table 2>").write_text("event_time,amount\n1,1\n")
    table = pa.table({"event_time": [2], "amount": [2]})
    assert wmark.windows(["<table 2>", table], size=60)["windows"]["0"]["amount"] == 3


def test_other_threads_run_meanwhile(events_path, tmp_path):
    """Only this interpreter can fill the pipe, so holding the GIL would never end."""
    pipe = tmp_path / "pipe"
    subprocess.run(["mkfifo", pipe], check=True)
    threading.Thread(target=pipe.write_bytes, args=[events_path.read_bytes()], daemon=True).start()
    assert wmark.skew(pipe) == wmark.skew(events_path)


def test_ctrl_c_stops_an_endless_command():
    script = "import signal, wmark; signal.signal(2, signal.default_int_handler); wmark.skew('-')"
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        # More than a pipe holds, so the command is reading by the time that this returns.
        child.stdin.writelines(itertools.repeat(b'{"event_time":1,"ingest_time":1}\n', 100_000))
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == -signal.SIGINT
        assert b"KeyboardInterrupt" in child.stderr.read()


@pytest.mark.parametrize("folder", ["docs", "tests/docs/released"])
def test_documentation(folder, tmp_path, monkeypatch):
    page = Path(__file__).parents[2] / folder / "python.md"
    monkeypatch.chdir(tmp_path)
    text = "\n".join(re.findall(r"```pycon\n(.*?)```", page.read_text(), re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    options = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.DocTestRunner(optionflags=options).run(examples)
    assert attempted > 0 and failed == 0


def test_a_job_that_outgrows_its_memory_gives_no_partial_result() -> None:
    count = 30_000
    events = pa.table({"event_time": [1] * count, "user": [f"u{n}" for n in range(count)]})
    job = wmark.Job(size=60, lateness=0, by="user", memory="200KiB")
    with pytest.raises(wmark.Error, match="outgrew --memory of 200 KiB"):
        job.add(events)
    with pytest.raises(wmark.Error, match="cannot go on"):
        job.finish()
