"""Turn paths and tables into a command's sources."""

import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

lazy import pyarrow as pa

from wmark import _native
from wmark._flags import Flag, Path, named_options


class ArrowStream(Protocol):
    """A pandas, Polars, PyArrow or DuckDB table, or anything else that speaks Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


type Side = Path | ArrowStream
type Source = Side | Sequence[Side]


def prepare(
    command: str, source: Source, flags: Mapping[str, Flag], form: bytes | None = None
) -> _native.Call:
    """`form` is the format in which the result is printed, if not the command's default."""
    parts = source if isinstance(source, list | tuple) else [source]
    sources: list[bytes | tuple[str, object]] = []
    for number, part in enumerate(parts, 1):
        if isinstance(part, str | os.PathLike):
            sources.append(os.fsencode(part))
        else:
            sources.append((f"<table {number}>" if len(parts) > 1 else "<table>", as_stream(part)))
    options = named_options(flags)
    if form is not None:
        options[b"format"] = [form]
    return _native.Call(command, sources, options)


def as_stream(table: Any) -> object:
    if _is_a(table, "pandas", "DataFrame"):
        return _from_pandas(table)
    if _is_a(table, "polars", "LazyFrame"):
        return table.collect()
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(
            f"a {type(table).__name__} is not a pandas, Polars, PyArrow or DuckDB table"
        )
    return table


def _is_a(table: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(table, getattr(sys.modules[module], name))


def _from_pandas(frame: Any) -> object:
    """pandas' own export refuses a frame for one column of mixed types, even if nobody reads it."""

    def convert(column: Any) -> pa.Array:
        try:
            return pa.array(column, from_pandas=True)
        except pa.ArrowException, OverflowError:
            return pa.array(column.astype("string"), from_pandas=True)

    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [*frame.items(), *((name, frame.index.get_level_values(name)) for name in levels)]
    return pa.table([convert(column) for _, column in columns], [str(name) for name, _ in columns])
