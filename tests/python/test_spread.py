"""The steps that Spark runs, without Spark, over many ways of cutting hard streams."""

import itertools
import random

import pyarrow as pa
import pytest

import wmark
from wmark._results import parse_json, to_table
from wmark._sources import prepare


def hard_stream(rng):
    """Partitions join late and run at their own pace, and a few events are from the future."""
    events = []
    for number in range(400):
        part = rng.randrange(1 + number // 90)
        lag = rng.choice([0, 1, 5, 40, 200.5]) + 30 * part - (900 if rng.random() < 0.02 else 0)
        amount = rng.choice([None, 0.1, -7])
        times = {"event_time": 3.0 * number - lag, "ingest_time": 3 * number}
        events.append({**times, "amount": amount, "part": f"p{part}", "key": rng.randrange(3)})
    return pa.Table.from_pylist(events)


def started(command, events, flags, rng):
    cuts = [0, *sorted(rng.choices(range(len(events)), k=rng.choice([0, 1, 5, 40]))), len(events)]
    pieces = [events[begin:end] for begin, end in itertools.pairwise(cuts)]
    outlines = [prepare(command, piece, flags).outline() for piece in pieces]
    return list(zip(pieces, prepare(command, "x", flags).starts(outlines), strict=True))


WATERMARKS = [
    {},
    {"max_future": "5m"},
    {"partition_by": "part"},
    {"partition_by": "part", "partitions": "p0,p1", "max_future": "5m"},
]
AUDITS = {
    "skew": {"by": "key"},
    "watermark": {"lateness": 10},
    "windows": {"size": 60},
    "late": {"size": 60, "lateness": 10, "by": "key"},
    "agg": {"size": 60, "lateness": 10, "policy": "drop"},
    "close": {"size": 60, "lateness": 10},
    "tune": {"size": 60, "slide": 20, "by": "key", "current": 5, "target": "90%"},
}


@pytest.mark.parametrize("watermark", WATERMARKS)
@pytest.mark.parametrize("command", AUDITS)
def test_audits_merge_exactly(command, watermark):
    flags = AUDITS[command] | watermark
    for rng in map(random.Random, range(10)):
        events = hard_stream(rng)
        expected = getattr(wmark, command)(events, **flags)
        chosen = int(expected["lateness"] * 10**6) if command == "tune" else None
        tallies = [
            prepare(command, piece, flags).tally(start, chosen)
            for piece, start in started(command, events, flags, rng)
        ]
        text, _ = prepare(command, "<table>", flags).print_tallies(iter(tallies))
        assert parse_json(text) == expected


def settled(rows):
    """For each window and group: its seal, its last values, and the sum of its corrections."""
    found = {}
    for row in rows:
        entry = found.setdefault((row["window_end"], row["key"]), {"change": 0})
        names = ("window_start", "events", "amount", "avg_amount", "distinct_part")
        entry[row["kind"]] = [row[name] for name in names]
        entry["change"] += row["delta_amount"] or 0
    return found


VALUES = {"lateness": 10, "by": "key", "avg": "amount", "distinct": "part"}


@pytest.mark.parametrize("watermark", WATERMARKS)
@pytest.mark.parametrize(
    "job",
    [
        {"size": 60},
        {"size": 60, "policy": "drop"},
        {"size": 60, "slide": 25, "horizon": 60},
        {"size": 300, "step": 60},
        {"size": 300, "step": 60, "restate_steps": True},
    ],
)
def test_run_merges_exactly(job, watermark):
    flags = VALUES | job | watermark
    for rng in map(random.Random, range(5)):
        events, buckets = hard_stream(rng), {}
        for piece, start in started("run", events, flags, rng):
            for bucket, parcel in prepare("run", piece, flags).scatter(start, 4):
                buckets.setdefault(bucket, []).append(parcel)
        parts = [prepare("run", "x", flags).print_bucket(iter(one))[1] for one in buckets.values()]
        rows = pa.concat_tables(map(to_table, parts)).to_pylist()
        assert settled(rows) == settled(wmark.run(events, **flags).to_pylist())


def test_a_piece_that_changed_is_refused():
    events = hard_stream(random.Random(0))
    [start] = prepare("skew", "x", {}).starts([prepare("skew", events, {}).outline()])
    with pytest.raises(wmark.BadDataError, match="changed between"):
        prepare("skew", events[1:], {}).tally(start, None)


def test_emit_latest_is_refused():
    with pytest.raises(wmark.UsageError, match="--emit latest cannot be spread"):
        prepare("run", "x", {"size": 60, "lateness": 0, "emit": "latest"}).check_spreadable()
