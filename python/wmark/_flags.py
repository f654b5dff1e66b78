"""Turn keyword arguments into the words of a command. Only `wm` judges them."""

import os
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta, tzinfo
from decimal import Decimal
from typing import TypeAlias

from wmark._errors import UsageError

Path: TypeAlias = str | os.PathLike[str]
Duration: TypeAlias = int | float | Decimal | str | timedelta
Scalar: TypeAlias = Duration | date | tzinfo | Path
Flag: TypeAlias = Scalar | Sequence[Scalar] | Mapping[str, Scalar] | None


def flag_words(flags: Mapping[str, Flag]) -> list[bytes]:
    words = []
    for keyword, value in flags.items():
        flag = "--" + keyword.removesuffix("_").replace("_", "-")
        if flag in ("--format", "--help"):
            raise UsageError(f"{keyword} is only for the command line")
        if value is None or value is False:
            continue
        if value is True:
            words.append(flag)
        elif isinstance(value, Mapping):
            words += [f"{flag}={field}={_text(item)}" for field, item in value.items()]
        elif isinstance(value, Sequence) and not isinstance(value, str):
            words += [f"{flag}={_text(item)}" for item in value]
        else:
            words.append(f"{flag}={_text(value)}")
    return [os.fsencode(word) for word in words]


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
    # After a bare `--flag=`, the next word would be taken for the value.
    if value == "":
        raise UsageError("an argument is an empty string; leave it out, or give None")
    return str(value)
