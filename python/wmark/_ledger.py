"""The commands that read a ledger."""

import html
import json
from typing import Any

lazy import pyarrow as pa

from wmark._commands import Report, ask, report
from wmark._flags import Flag, Path
from wmark._results import Json, to_table
from wmark._sources import prepare


class Explanation(dict[str, Any]):
    """The JSON of `wm explain`. It prints, and shows in a notebook, as on a terminal."""

    def __init__(self, figures: Json, text: str) -> None:
        super().__init__(figures)
        self._text = text

    def __str__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._text)}</pre>"


class Ledger:
    """A job's ledger. Each call reads it anew, so the job may be running."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __repr__(self) -> str:
        return f"Ledger({self.path!r})"

    def show(self, **flags: Flag) -> pa.Table:
        """The numbers as they are, or as they were at `as_of`."""
        return to_table(prepare("show", self.path, flags).execute()[1])

    def explain(self, **flags: Flag) -> Explanation:
        """Why published numbers changed."""
        text, _ = prepare("explain", self.path, flags, b"table").execute()
        return Explanation(ask("explain", self.path, flags), text.decode())

    def status(self, **flags: Flag) -> Json:
        """The watermark, what holds it, and the late share."""
        return ask("status", self.path, flags)

    def sources(self) -> list[Json]:
        """Each file and partition: how far it was read, and why not further."""
        text, _ = prepare("sources", self.path, {}).execute()
        return [json.loads(line) for line in text.splitlines()]

    def verify(self) -> Json:
        """Raise CheckFailedError if the books do not balance."""
        return ask("verify", self.path, {})

    def report(self, **flags: Flag) -> Report:
        """The job's story, as `wm report LEDGER` tells it."""
        return report(self.path, **flags)
