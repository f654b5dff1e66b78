"""Every kind of source gives the command line's answer."""

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from conftest import write

import wmark

WINDOWS = {"size": 60, "lateness": 30}
QUESTIONS = {
    "skew": {"by": "region"},
    "watermark": {"lateness": 30, "partition_by": "region"},
    "windows": {"size": 60},
    "late": {**WINDOWS, "by": "key,region"},
    "agg": {**WINDOWS, "policy": "drop"},
    "close": WINDOWS,
    "tune": {"size": 60, "by": "region"},
}


def with_rich_types(events):
    seconds = pa.timestamp("s", "Asia/Seoul")
    return pa.table(
        {
            "event_time": events["event_time"].cast(seconds),
            "ingest_time": events["ingest_time"].cast(seconds).cast(pa.timestamp("ns")),
            "amount": events["amount"].cast(pa.string()).cast(pa.decimal128(12, 2)),
            "key": events["key"].dictionary_encode(),
            "region": events["region"].cast(pa.large_string()),
        }
    )


TABLES = {
    "pyarrow": lambda table: table,
    "slices": lambda table: [table.slice(0, 777), table.slice(777)],
    "reader": lambda table: pa.RecordBatchReader.from_batches(
        table.schema, iter(table.to_batches(999))
    ),
    "pandas": lambda table: table.to_pandas().assign(mixed=[1, "a"] * (len(table) // 2)),
    "pandas index": lambda table: table.to_pandas().set_index("event_time"),
    "polars": pl.from_arrow,
    "lazy polars": lambda table: pl.from_arrow(table).lazy(),
    "duckdb": duckdb.from_arrow,
}


@pytest.fixture(scope="module")
def expected(wm, events_path):
    return {name: comparable(wm(name, events_path, **flags)) for name, flags in QUESTIONS.items()}


def comparable(answer):
    return {key: value for key, value in answer.items() if key != "command"}  # It names the source.


def answers(make_source):
    return {
        name: comparable(getattr(wmark, name)(make_source(), **flags))
        for name, flags in QUESTIONS.items()
    }


def test_path(events_path, expected):
    assert answers(lambda: events_path) == expected
    assert expected["close"]["corrections"]


@pytest.mark.parametrize("retype", [lambda table: table, with_rich_types])
@pytest.mark.parametrize("kind", TABLES)
def test_tables(kind, retype, events, expected):
    assert answers(lambda: TABLES[kind](retype(events))) == expected


@pytest.mark.parametrize("kind", ["parquet", "ipc", "stream"])
def test_files(kind, events, expected, tmp_path):
    path = write(kind, with_rich_types(events), tmp_path / "events")
    assert answers(lambda: path) == expected


@pytest.mark.parametrize("kind", ["parquet", "ipc", "stream"])
def test_command_reads_files(kind, table_wm, events, expected, tmp_path):
    order = pc.make_struct(events["id"], events["amount"], field_names=["id", "sum"])
    nested = with_rich_types(events).drop_columns("amount").add_column(0, "order", order)
    path = write(kind, nested, tmp_path / "events")
    assert table_wm("close", path, amount="order.sum", **WINDOWS) == expected["close"]
    assert table_wm("late", path, **QUESTIONS["late"]) == expected["late"]

    path.write_bytes(path.read_bytes()[:-5000])
    damaged = table_wm.attempt("close", path, **WINDOWS)
    assert (damaged.returncode, damaged.stdout) == (4, "")
    assert str(path) in damaged.stderr


def test_only_needed_columns_are_read(table_wm, events, expected, tmp_path):
    path = write("parquet", events, tmp_path / "events")
    unread = pq.read_metadata(path).row_group(1).column(events.column_names.index("user"))
    with path.open("r+b") as file:
        file.seek(unread.data_page_offset)
        file.write(b"\xff" * 50)
    assert table_wm("close", path, **WINDOWS) == expected["close"]
    assert table_wm.attempt("late", path, by="user", **WINDOWS).returncode == 4


def test_ledger_counts_a_parquet_row_once(table_wm, events, tmp_path):
    def read(*more):
        flags = {"ledger": tmp_path / "job.db", **WINDOWS}
        outcome = table_wm.attempt("run", folder, *more, **flags)
        status = wmark.Ledger(tmp_path / "job.db").status()
        return outcome.returncode, status["read"]

    folder = tmp_path / "in"
    folder.mkdir()
    first = write("parquet", events.slice(0, 5000), folder / "a")
    assert read() == (0, 5000)
    first = first.rename(folder / "b")
    assert read() == (0, 5000)

    times = events["event_time"].to_pylist()
    times[9000] = None
    holed = events.drop_columns("event_time").append_column("event_time", [times])
    write("parquet", holed.slice(5000), folder / "c")
    assert read() == (4, 9000)
    assert read("--on-bad=skip") == (0, 20_000)
    write("parquet", events.slice(0, 4999), first)
    assert read() == (4, 20_000)


def test_parts_that_replace_vanished_ones_are_unsure(table_wm, events, tmp_path):
    def read(*more):
        outcome = table_wm.attempt("run", folder, *more, ledger=tmp_path / "job.db", **WINDOWS)
        return outcome.returncode, wmark.Ledger(tmp_path / "job.db").status()["read"]

    folder = tmp_path / "in"
    folder.mkdir()
    parts = [write("parquet", events.slice(at, 300), folder / f"part-{at}") for at in (0, 300)]
    assert read() == (0, 600)
    for part in parts:
        part.unlink()
    write("parquet", events.slice(10_000, 300), folder / "later")
    assert read() == (0, 900)
    doubled = pc.multiply(events["amount"], 2)
    rewritten = events.drop_columns("amount").append_column("amount", doubled)
    whole = write("parquet", rewritten.slice(0, 600), folder / "whole")
    assert read() == (4, 900)
    states = [source["state"] for source in wmark.Ledger(tmp_path / "job.db").sources()]
    assert states == ["read", "read", "read", "held back"]
    assert read(f"--pass-over={whole}") == (0, 900)


def test_ledger_knows_a_table_by_its_content(events, tmp_path):
    def read(table):
        wmark.run(table, ledger=tmp_path / "job.db", **WINDOWS)
        return wmark.Ledger(tmp_path / "job.db").status()["read"]

    first = events.slice(0, 1000)
    assert read(first) == 1000
    assert read(first) == 1000
    assert read(pa.Table.from_batches(first.to_batches(max_chunksize=7))) == 1000
    assert read(first.to_pandas()) == 1000
    assert read(events.slice(0, 1500)) == 1500
    assert read(first) == 1500
    assert read(events.slice(1500, 500)) == 2000
    with pytest.raises(wmark.BadDataError, match="shares many records"):
        read(events.slice(700, 1000))
