"""The same events as CSV and as compressed JSON Lines. Each peer's whole answer must equal wm's."""

from harness import Harness
from suites.audit import against_peers
from table import Cases


def cases(harness: Harness) -> Cases:
    inputs = harness.inputs

    def case(name, source):
        return f"close, {name}", lambda: against_peers(harness, "close", source(), 2)

    yield case("plain CSV", inputs.plain_csv)
    yield case("fully quoted CSV", inputs.quoted_csv)
    yield case("gzip JSON Lines", inputs.gzip)
    yield case("zstd JSON Lines", inputs.zstd)
