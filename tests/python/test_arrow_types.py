"""Arrow's less usual types, as real producers write them, through each reader."""

import json
import struct
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from conftest import write

import wmark

KINDS = ["parquet", "ipc", "stream"]
TIMES = [
    datetime(1, 1, 1, tzinfo=UTC),
    datetime(1000, 1, 1, 5, tzinfo=UTC),
    datetime(1969, 12, 31, 23, 30, tzinfo=UTC),
    datetime(2026, 1, 1, 23, 30, tzinfo=UTC),
    datetime(2300, 1, 1, tzinfo=UTC),
    datetime(9999, 12, 30, tzinfo=UTC),
]
SECONDS = [str(int(time.timestamp())) for time in TIMES]


def write_int96(path, **options):
    times = pa.array(TIMES).cast(pa.timestamp("us"))
    nested = pc.make_struct(times.cast(pa.date32()), times, field_names=["day", "at"])
    table = pa.table({"tags": [[1]] * len(TIMES), "order": nested, "event_time": times})
    pq.write_table(table, path, use_deprecated_int96_timestamps=True, row_group_size=4, **options)
    return path


@pytest.mark.parametrize("store_schema", [False, True])
@pytest.mark.parametrize("field", ["event_time", "order.at"])
def test_int96_times_are_utc_in_every_year(field, store_schema, table_wm, tmp_path):
    path = write_int96(tmp_path / "a", store_schema=store_schema)
    for more in ({}, {"bad_out": tmp_path / "bad"}):
        answer = table_wm("windows", path, size=1, event_time=field, input_tz="Asia/Seoul", **more)
        assert list(answer["windows"]) == SECONDS


def test_int96_times_before_1970_from_an_older_arrow(table_wm, tmp_path):
    """Before version 23, Arrow rounded the day towards 1970, and left a negative time of day."""

    def int96(days, seconds):
        return struct.pack("<qi", seconds * 10**9, days + 2_440_588)

    path = write_int96(tmp_path / "a", compression="none", use_dictionary=False)
    data = path.read_bytes().replace(f"version {pa.cpp_version}".encode(), b"version 22.0.0")
    for days, seconds in (divmod(int(text), 86_400) for text in SECONDS[1:3]):
        assert int96(days, seconds) in data
        data = data.replace(int96(days, seconds), int96(days + 1, seconds - 86_400))
    path.write_bytes(data)
    assert list(table_wm("windows", path, size=1)["windows"]) == SECONDS


@pytest.mark.parametrize("kind", KINDS)
def test_a_period_is_refused_with_advice_that_works(kind, table_wm, tmp_path):
    frame = pd.DataFrame({"event_time": pd.period_range("2026-01", periods=2, freq="M")})
    refused = table_wm.attempt("windows", write(kind, pa.table(frame), tmp_path / "a"), size=1)
    assert refused.returncode == 4
    assert "pandas Period; make it a time with .dt.to_timestamp()" in refused.stderr
    for source in (frame, frame.set_index("event_time"), frame.astype("category")):
        with pytest.raises(wmark.BadDataError, match="pandas Period"):
            wmark.windows(source, size=1)

    frame["event_time"] = frame["event_time"].dt.to_timestamp()
    answer = table_wm("windows", write(kind, pa.table(frame), tmp_path / "a"), size=1)
    assert list(answer["windows"]) == ["1767225600", "1769904000"]


@pytest.mark.parametrize("kind", KINDS)
def test_an_unknown_extension_is_refused_by_name(kind, table_wm, tmp_path):
    cents = pa.field("price", pa.int64(), metadata={"ARROW:extension:name": "acme.cents"})
    table = pa.table([[1], [250]], pa.schema([("event_time", pa.int64()), cents]))
    path = write(kind, table, tmp_path / "a")
    refused = table_wm.attempt("windows", path, size=1, amount="price")
    assert refused.returncode == 4
    assert 'price has the Arrow type "acme.cents"' in refused.stderr
    assert table_wm("windows", path, size=1)["count"] == 1


@pytest.mark.parametrize("kind", KINDS)
def test_durations_half_floats_and_runs(kind, table_wm, tmp_path):
    regions = pa.array(["north", "north", "south"])
    table = pa.table(
        {
            "event_time": [1, 100, 2],
            "amount": pa.array([timedelta(seconds=s) for s in (90, 1, 0.25)], pa.duration("ms")),
            "half": np.array([0.1, 0.2, 0.3], np.float16),
            "region": regions if kind == "parquet" else pc.run_end_encode(regions),
        }
    )
    path = write(kind, table, tmp_path / "a")
    job = {"size": "1h", "lateness": 0, "by": "region", "sum": "half"}
    expected = [("north", 91, Decimal("0.3")), ("south", Decimal("0.25"), Decimal("0.3"))]
    rows = [row["group"] | row["values"] for row in table_wm.lines("run", path, **job)]
    for found in (rows, wmark.run(table, **job).to_pylist()):
        assert [(row["region"], row["amount"], row["sum_half"]) for row in found] == expected

    table_wm.lines("run", path, size=60, lateness=0, policy="side", late_out=tmp_path / "late")
    late = json.loads((tmp_path / "late").read_text())
    assert late == {"event_time": 2, "amount": 0.25, "half": 0.3, "region": "south"}


def test_every_half_float_has_numpys_digits():
    halves = np.arange(1, 0x7C00, dtype=np.uint16).view(np.float16)
    table = pa.table({"event_time": np.arange(len(halves)), "amount": halves})
    found = [window["amount"] for window in wmark.windows(table, size=1)["windows"].values()]
    # Whole numbers are exact, and so is 2^-6, which lies midway between two shorter numbers.
    exact = (halves % 1 == 0) | (halves == 2**-6)
    expected = zip(halves, exact, strict=True)
    assert found == [Decimal(float(half) if is_exact else str(half)) for half, is_exact in expected]


def test_a_partitioned_dataset_has_its_folders_as_fields(table_wm, tmp_path):
    table = pa.table(
        {"day": ["2026-01-31"] * 3, "city": ["São Paulo", "a/b", None], "amount": [1, 2, 4]}
    )
    pq.write_to_dataset(table, tmp_path / "t", partition_cols=["day", "city"])
    for by in ("city", "city,day"):
        rows = table_wm.lines("run", tmp_path / "t", size="1d", lateness=0, event_time="day", by=by)
        found = {row["group"]["city"]: row["values"]["amount"] for row in rows}
        assert found == {"São Paulo": 1, "a/b": 2, None: 4}
        assert {row["window_start"] for row in rows} == {1769817600}
