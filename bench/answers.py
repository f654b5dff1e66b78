"""Read wm's answers, and compare them with the peers'."""

import csv
import json
import reprlib
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

from process import BenchmarkError
from workload import Job

# (window start, window end, group) to (events, amount) or (events, amount, distinct values).
WindowValues = dict[tuple[int, int, str], tuple[int, ...]]


def parse_json(stdout: bytes) -> dict:
    return json.loads(stdout, parse_float=Decimal)


def latest_values(rows: bytes, job: Job, *, in_cents: bool = False) -> WindowValues:
    """From the output of `wm run` or `wm show`. A correction replaces what came before it."""
    names = ["events", "amount", *([f"distinct_{job.distinct}"] if job.distinct else [])]
    latest = {}
    for row in map(parse_json if in_cents else json.loads, rows.splitlines()):
        if in_cents:
            row["values"]["amount"] = int(row["values"]["amount"] * 100)
        window = row["window_start"], row["window_end"], row["group"][job.by] if job.by else ""
        latest[window] = tuple(row["values"][name] for name in names)
        if row.get("kind") == "withdraw":
            del latest[window]
    return latest


def joined_pairs(rows: bytes) -> WindowValues:
    """From the output of an inner `wm join`: by each pair's two times and ids, its two amounts."""
    pairs = ((row["left"], row["right"]) for row in map(json.loads, rows.splitlines()))
    return {
        (a["event_time"], b["event_time"], a["id"] + b["id"]): (a["amount"], b["amount"])
        for a, b in pairs
    }


def read_peer_values(files: Iterable[Path]) -> WindowValues:
    """From CSV files with no header, whose columns are in the order of `WindowValues`."""
    found = {}
    for path in files:
        with path.open(newline="", encoding="utf-8") as file:
            for start, end, group, *values in csv.reader(file):
                found[int(start), int(end), group] = tuple(map(int, values))
    return found


def require_same(ours: dict, theirs: dict, peer: str) -> None:
    if not theirs:
        raise BenchmarkError(f"{peer} gave an empty answer")
    if ours == theirs:
        return
    place = "answer"
    while key_and_parts := _first_difference(ours, theirs):
        key, ours, theirs = key_and_parts
        place += f"[{key!r}]"
    raise BenchmarkError(
        f"ANSWERS DIFFER at {place}: wm has {reprlib.repr(ours)}, {peer} {reprlib.repr(theirs)}"
    )


def _first_difference(ours: object, theirs: object) -> tuple | None:
    if isinstance(ours, list) and isinstance(theirs, list):
        ours, theirs = dict(enumerate(ours)), dict(enumerate(theirs))
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in ours | theirs:
            parts = ours.get(key, "(absent)"), theirs.get(key, "(absent)")
            if parts[0] != parts[1]:
                return key, *parts
    return None
