"""Turn keyword arguments into named options. Only the native table of options judges them."""

import os
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta, tzinfo
from decimal import Decimal

from wmark._errors import UsageError

type Path = str | os.PathLike[str]
type Duration = int | float | Decimal | str | timedelta
type Scalar = Duration | date | tzinfo | Path
type Flag = Scalar | Sequence[Scalar] | Mapping[str, Scalar] | None


def named_options(flags: Mapping[str, Flag]) -> dict[bytes, list[bytes]]:
    """Each option's values as text. A switch has one, which is empty."""
    options = {}
    for keyword, value in flags.items():
        name = keyword.removesuffix("_")
        if name in ("format", "help"):
            raise UsageError(f"{keyword} is only for the command line")
        if value is None or value is False:
            continue
        if value is True:
            texts = [""]
        elif isinstance(value, Mapping):
            texts = [f"{field}={_text(item)}" for field, item in value.items()]
        elif isinstance(value, Sequence) and not isinstance(value, str):
            texts = [_text(item) for item in value]
        else:
            texts = [_text(value)]
        options[name.encode()] = [os.fsencode(text) for text in texts]
    return options


def _text(value: Scalar) -> str:
    if isinstance(value, timedelta):
        return _text(Decimal(f"{value // timedelta(microseconds=1)}e-6"))
    if isinstance(value, float):
        return _text(Decimal(str(value)))
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, date | datetime):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    # An empty value stands for a switch.
    if value == "":
        raise UsageError("an argument is an empty string; leave it out, or give None")
    return str(value)
