"""The commands that read events."""

import html
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

lazy import pyarrow as pa

from wmark._flags import Flag
from wmark._results import Json, parse_json, to_table
from wmark._sources import Side, Source, prepare

_SUMMARY_KEY = b"wmark.summary"


def skew(source: Source, **flags: Flag) -> Json:
    """How long events take to arrive, and how many are out of order."""
    return ask("skew", source, flags)


def watermark(source: Source, **flags: Flag) -> Json:
    """Where the watermark ends, and how often it moved."""
    return ask("watermark", source, flags)


def windows(source: Source, **flags: Flag) -> Json:
    """Each window's total, counting every event."""
    return ask("windows", source, flags)


def late(source: Source, **flags: Flag) -> Json:
    """The events that came after their window had sealed."""
    return ask("late", source, flags)


def agg(source: Source, **flags: Flag) -> Json:
    """Each window's total under `policy`, which is "update" or "drop"."""
    return ask("agg", source, flags)


def close(source: Source, **flags: Flag) -> Json:
    """Each window's sealed value, its corrections and its final value."""
    return ask("close", source, flags)


def tune(source: Source, **flags: Flag) -> Json:
    """The least lateness that keeps `target` of the events on time, and what others cost."""
    return ask("tune", source, flags)


def run(source: Source, **flags: Flag) -> pa.Table:
    """Run a streaming job, and return the rows that it published. See also `summary`."""
    return _publish("run", source, flags)


def join(left: Side, right: Side, **flags: Flag) -> pa.Table:
    """Pair the events of two streams that are close in time, and return the rows published."""
    return _publish("join", [left, right], flags)


def summary(rows: pa.Table) -> Json:
    """The closing summary of the job that returned these rows."""
    return parse_json(rows.schema.metadata[_SUMMARY_KEY])


@dataclass(frozen=True)
class Report:
    """The three forms of a report. A notebook shows the page."""

    json: Json
    markdown: str = field(repr=False)
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        # A frame keeps the page's style and scripts apart from the notebook's.
        return (
            '<iframe sandbox="allow-scripts" title="Watermark report" '
            f'style="width:100%;height:48em;border:0" srcdoc="{html.escape(self.html)}"></iframe>'
        )


def report(source: Source, **flags: Flag) -> Report:
    """Report on events or on a ledger. Its files are kept only if `out` names a folder."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(str(flags.get("out") or scratch))
        figures = ask("report", source, {**flags, "out": folder})
        markdown, page = (folder / f"watermark_report.{kind}" for kind in ("md", "html"))
        return Report(figures, markdown.read_text("utf-8"), page.read_text("utf-8"))


def ask(command: str, source: Source, flags: Mapping[str, Flag]) -> Json:
    return parse_json(prepare(command, source, flags, b"json").execute()[0])


def _publish(command: str, source: Source, flags: Mapping[str, Flag]) -> pa.Table:
    text, columns = prepare(command, source, {"output": "-", "summary": "-", **flags}).execute()
    return to_table(columns).replace_schema_metadata({_SUMMARY_KEY: text} if text else None)
