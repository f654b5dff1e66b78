"""The matrix's table, in which rows are ranked by their gap to the fastest peer."""

import math
from dataclasses import dataclass

import table
from process import Measurement

# Ten times the input, and a fifth more for the noise of two timings and a colder cache.
MOST_GROWTH = 12


@dataclass(frozen=True)
class Timing:
    wm: Measurement
    peers: dict[str, Measurement]

    @property
    def speed(self) -> float:
        """As a multiple of the fastest peer's."""
        fastest = min((peer.seconds for peer in self.peers.values()), default=math.inf)
        return fastest / self.wm.seconds

    def comparison(self) -> list[str]:
        if not self.peers:
            return ["", ""]
        name = min(self.peers, key=lambda name: self.peers[name].seconds)
        peer = f"{name} {table.duration(self.peers[name].seconds)}"
        return [peer, _marked(f"{self.speed:.2f}x", self.speed >= 1)]


@dataclass(frozen=True)
class Gap:
    whole: Timing
    growth: float
    few_as_process: Measurement | None
    few_as_call: Timing | None

    @property
    def met(self) -> bool:
        timings = filter(None, (self.whole, self.few_as_call))
        return self.growth <= MOST_GROWTH and all(timing.speed >= 1 for timing in timings)

    def cells(self) -> list[str]:
        process, call = self.few_as_process, self.few_as_call
        return [
            f"{table.duration(self.whole.wm.seconds)}, {table.memory(self.whole.wm.peak_bytes)}",
            *self.whole.comparison(),
            _marked(f"{self.growth:.1f}x", self.growth <= MOST_GROWTH),
            table.duration(process.seconds) if process else "",
            *([table.duration(call.wm.seconds), *call.comparison()] if call else ["", "", ""]),
        ]


def render(gaps: dict[str, Gap | None]) -> str:
    header = ["Case", "wm", "Fastest peer", "Speed", "Growth"]
    header += ["1,000 events: process", "call", "Fastest peer", "Speed"]
    ranked = sorted(gaps, key=lambda case: gaps[case].whole.speed if gaps[case] else 0)
    failed = ["**FAILED**", *[""] * (len(header) - 2)]
    return table.markdown(
        header, [[case, *(gaps[case].cells() if gaps[case] else failed)] for case in ranked]
    )


def _marked(figure: str, met: bool) -> str:
    return figure if met else f"**{figure} missed**"
