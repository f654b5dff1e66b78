"""The six audit commands and `tune`, from the few aggregates that a peer computes.

Lateness and disorder use the running maximum of event time *including* the event itself. That
is cheaper than the maximum before it and gives the same answer: an event cannot seal its own
window, nor be earlier than itself.
"""

import bisect
import itertools
from collections import Counter, defaultdict
from decimal import Decimal
from typing import Protocol

from workload import LATENESS, SIZE, Source


class Aggregates(Protocol):
    def lags(self) -> list[tuple[int, bool, int]]:
        """Rows of lag, out of order, events."""

    def lag_summary(self) -> tuple[int, int, int, int, list[int]]:
        """Events, those out of order, the least and greatest lag, and its two percentiles."""

    def overdue_at_target(self) -> int:
        """The target's percentile of the newest time minus the event's window's end."""

    def progress(self) -> tuple[int, int]:
        """The newest event time, and how many events raised it."""

    def totals(self) -> list[tuple[int, int, int | Decimal]]:
        """Rows of window start, events, amount."""

    def totals_by_lateness(self, with_amount: bool) -> list[tuple]:
        """Rows of window start, late, events and, if asked, amount."""


def skew(peer: Aggregates, source: Source) -> dict:
    # Counting each lag is quicker than a percentile, unless nearly all are different.
    summary = peer.lag_summary() if source.microseconds else _summarise(sorted(peer.lags()))
    events, out_of_order, least, most, (p50, p95) = summary
    lags = {"min_lag": least, "max_lag": most, "p50_lag": p50, "p95_lag": p95}
    seconds = {name: Decimal(lag) / source.ticks_a_second for name, lag in lags.items()}
    return {"events": events, "out_of_order": out_of_order, **seconds}


def watermark(peer: Aggregates, _source: Source) -> dict:
    newest, advances = peer.progress()
    return {
        "lateness": LATENESS,
        "max_event_time": newest,
        "advances": advances,
        "final_watermark": newest - LATENESS,
    }


def windows(peer: Aggregates, _source: Source) -> dict:
    totals = {str(start): _total(*values) for start, *values in peer.totals()}
    return {"size": SIZE, "count": len(totals), "windows": totals}


def late(peer: Aggregates, _source: Source) -> dict:
    on_time, missed = _on_time_and_late(peer, with_amount=False)
    return {
        "size": SIZE,
        "lateness": LATENESS,
        "on_time": _events(on_time),
        "late": _events(missed),
        "late_by_window": {start: total["events"] for start, total in missed.items()},
    }


def agg(peer: Aggregates, _source: Source) -> dict:
    on_time, missed = _on_time_and_late(peer)
    return {
        "policy": "drop",
        "size": SIZE,
        "lateness": LATENESS,
        "windows": on_time,
        "dropped": _events(missed),
        "restated": [],
    }


def close(peer: Aggregates, _source: Source) -> dict:
    on_time, missed = _on_time_and_late(peer)
    final = defaultdict(Counter)
    for start, total in itertools.chain(on_time.items(), missed.items()):
        final[start].update(total)
    return {
        "size": SIZE,
        "lateness": LATENESS,
        "sealed": {start: on_time.get(start, _total()) for start in final},
        "corrections": [
            {"window": start, "delta_events": total["events"], "delta_amount": total["amount"]}
            for start, total in missed.items()
        ],
        "final": {start: dict(total) for start, total in final.items()},
    }


def tune(peer: Aggregates, source: Source) -> dict:
    """Only the lateness, without the curve."""
    unit = 1000 if source.microseconds else 1
    ticks = max(peer.overdue_at_target() // unit + 1, 0) * unit
    return {"lateness": Decimal(ticks) / source.ticks_a_second}


COMMANDS = {each.__name__: each for each in (skew, watermark, windows, late, agg, close, tune)}


def _summarise(rows: list[tuple]) -> tuple:
    ranks = list(itertools.accumulate(events for _, _, events in rows))
    middle = [rows[bisect.bisect_left(ranks, -(-ranks[-1] * p // 100))][0] for p in (50, 95)]
    out_of_order = sum(events for _, is_behind, events in rows if is_behind)
    return ranks[-1], out_of_order, rows[0][0], rows[-1][0], middle


def _on_time_and_late(peer: Aggregates, with_amount: bool = True) -> tuple[dict, dict]:
    on_time, missed = {}, {}
    for start, is_late, *values in sorted(peer.totals_by_lateness(with_amount)):
        (missed if is_late else on_time)[str(start)] = _total(*values)
    return on_time, missed


def _total(events: int = 0, amount: int | Decimal = 0) -> dict:
    return {"events": events, "amount": amount}


def _events(totals: dict) -> int:
    return sum(total["events"] for total in totals.values())
