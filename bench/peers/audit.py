"""The six audit commands, from the few aggregates that a peer computes.

Lateness and disorder use the running maximum of event time *including* the event itself. That
is cheaper than the maximum before it and gives the same answer: an event cannot seal its own
window, nor be earlier than itself.
"""

import bisect
import itertools
from collections import Counter, defaultdict
from decimal import Decimal
from typing import Protocol

from peers import timed
from process import Measurement
from workload import LATENESS, SIZE


class Aggregates(Protocol):
    def lags(self) -> list[tuple[int, bool, int]]:
        """Rows of lag, out of order, events."""

    def progress(self) -> tuple[int, int]:
        """The newest event time, and how many events raised it."""

    def totals(self) -> list[tuple[int, int, int | Decimal]]:
        """Rows of window start, events, amount."""

    def totals_by_lateness(self, with_amount: bool) -> list[tuple]:
        """Rows of window start, late, events and, if asked, amount."""


def skew(peer: Aggregates) -> dict:
    rows = sorted(peer.lags())
    ranks = list(itertools.accumulate(events for _, _, events in rows))

    def percentile(percent: int) -> int:
        return rows[bisect.bisect_left(ranks, -(-ranks[-1] * percent // 100))][0]

    return {
        "events": ranks[-1],
        "out_of_order": sum(events for _, out_of_order, events in rows if out_of_order),
        "min_lag": rows[0][0],
        "max_lag": rows[-1][0],
        "p50_lag": percentile(50),
        "p95_lag": percentile(95),
    }


def watermark(peer: Aggregates) -> dict:
    newest, advances = peer.progress()
    return {
        "lateness": LATENESS,
        "max_event_time": newest,
        "advances": advances,
        "final_watermark": newest - LATENESS,
    }


def windows(peer: Aggregates) -> dict:
    totals = {str(start): _total(*values) for start, *values in peer.totals()}
    return {"size": SIZE, "count": len(totals), "windows": totals}


def late(peer: Aggregates) -> dict:
    on_time, missed = _on_time_and_late(peer, with_amount=False)
    return {
        "size": SIZE,
        "lateness": LATENESS,
        "on_time": _events(on_time),
        "late": _events(missed),
        "late_by_window": {start: total["events"] for start, total in missed.items()},
    }


def agg(peer: Aggregates) -> dict:
    on_time, missed = _on_time_and_late(peer)
    return {
        "policy": "drop",
        "size": SIZE,
        "lateness": LATENESS,
        "windows": on_time,
        "dropped": _events(missed),
        "restated": [],
    }


def close(peer: Aggregates) -> dict:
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


COMMANDS = {command.__name__: command for command in (skew, watermark, windows, late, agg, close)}


def time_command(command: str, peer: Aggregates) -> Measurement:
    return timed(lambda: COMMANDS[command](peer))


def _on_time_and_late(peer: Aggregates, with_amount: bool = True) -> tuple[dict, dict]:
    on_time, missed = {}, {}
    for start, is_late, *values in sorted(peer.totals_by_lateness(with_amount)):
        (missed if is_late else on_time)[str(start)] = _total(*values)
    return on_time, missed


def _total(events: int = 0, amount: int | Decimal = 0) -> dict:
    return {"events": events, "amount": amount}


def _events(totals: dict) -> int:
    return sum(total["events"] for total in totals.values())
