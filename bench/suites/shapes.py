"""JSON Lines in less convenient shapes. Varying order draws each line's order from all 5,040.
Nested records are a tenth as many; their time and amount are one level down, and the amount
follows most of the record. Each peer's whole answer must equal wm's.
"""

from harness import Harness
from suites.audit import against_peers
from table import Cases


def cases(harness: Harness) -> Cases:
    inputs = harness.inputs

    def case(command, shape, source, factor):
        return f"{command}, {shape}", lambda: against_peers(harness, command, source(), factor)

    yield case("close", "RFC 3339 times and decimal amounts", inputs.textual, 4)
    yield case("skew", "RFC 3339 times", inputs.textual, 4)
    yield case("close", "fields in varying order", inputs.shuffled_fields, 4)
    yield case("close", "1 KB nested records", inputs.nested, 2.5)
