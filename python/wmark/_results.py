"""Turn what a command printed into Python values. PyArrow is slow to import, so it waits."""

import json
from decimal import Decimal
from typing import TYPE_CHECKING, Any

lazy import pyarrow as pa

if TYPE_CHECKING:
    from wmark._native import Column

type Json = dict[str, Any]


def parse_json(text: bytes) -> Json:
    parsed: Json = json.loads(text, parse_float=Decimal)
    return parsed


def to_table(columns: list[Column]) -> pa.Table:
    types = {
        "text": pa.large_string(),
        "time": pa.timestamp("us", "UTC"),
        "integer": pa.int64(),
        "decimal": pa.decimal128(38, 12),
    }
    return pa.table(
        {
            name: pa.Array.from_buffers(types[kind], length, list(map(pa.py_buffer, buffers)))
            for name, kind, length, buffers in columns
        }
    )
