"""Judge measurements against targets, and print them as Markdown."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from process import MIB, Measurement

# Peak memory moves by a few percent between identical runs.
SAME_MEMORY = 1.1


@dataclass(frozen=True)
class Finding:
    result: str
    target: str = ""
    met: bool | None = None


@dataclass(frozen=True)
class Row:
    wm: Measurement
    findings: list[Finding]
    compared_with: dict[str, Measurement] = field(default_factory=dict)

    @property
    def met(self) -> bool | None:
        verdicts = [finding.met for finding in self.findings if finding.met is not None]
        return all(verdicts) if verdicts else None


# A suite yields each case's name with the function that measures it, so unselected ones are free.
Cases = Iterator[tuple[str, Callable[[], Row]]]


def faster_than(wm: Measurement, peers: dict[str, Measurement], factor: float) -> Finding:
    """Against the fastest of the peers."""
    target = f"≥ {factor:g}x as fast"
    if not peers:
        return Finding("peers skipped", target)
    ratio = min(peer.seconds for peer in peers.values()) / wm.seconds
    return Finding(f"{ratio:.2f}x as fast", target, ratio >= factor)


def time_within(wm: Measurement, other: Measurement, factor: float) -> Finding:
    return _ratio_within(wm.seconds / other.seconds, factor, "time")


def memory_within(wm: Measurement, other: Measurement, factor: float) -> Finding:
    return _ratio_within(wm.peak_bytes / other.peak_bytes, factor, "memory")


def time_under(wm: Measurement, seconds: float) -> Finding:
    return Finding("", f"< {duration(seconds)}", wm.seconds < seconds)


def memory_under(wm: Measurement, peak_bytes: int) -> Finding:
    return Finding("", f"< {memory(peak_bytes)}", wm.peak_bytes < peak_bytes)


def _ratio_within(ratio: float, factor: float, what: str) -> Finding:
    return Finding(f"{ratio:.2f}x the {what}", f"≤ {factor:g}x the {what}", ratio <= factor)


def duration(seconds: float) -> str:
    for unit, length in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= 0.9995 * length:
            return f"{float(f'{seconds / length:.3g}'):g} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def memory(size_bytes: int) -> str:
    return f"{size_bytes / MIB:,.0f} MiB"


def render(rows: dict[str, Row | None]) -> str:
    header = ["Case", "wm time", "wm memory", "Compared with", "Result", "Target", "Verdict"]
    return markdown(header, [[case, *_cells(row)] for case, row in rows.items()])


def markdown(header: list[str], body: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    lines = [header, ["-" * width for width in widths], *body]
    return "\n".join(f"| {' | '.join(map(str.ljust, cells, widths))} |" for cells in lines)


def _cells(row: Row | None) -> list[str]:
    if row is None:
        return ["", "", "", "", "", "**FAILED**"]
    return [
        duration(row.wm.seconds),
        memory(row.wm.peak_bytes),
        "; ".join(
            f"{name} {duration(other.seconds)}, {memory(other.peak_bytes)}"
            for name, other in row.compared_with.items()
        ),
        "; ".join(finding.result for finding in row.findings if finding.result),
        "; ".join(finding.target for finding in row.findings if finding.target),
        {True: "met", False: "**missed**", None: ""}[row.met],
    ]
