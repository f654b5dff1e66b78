"""Runs wm, for scripts that call `python3 wm.py COMMAND FILE`. Reports are Korean, in work/."""

import os
import sys
from pathlib import Path

BUILD = Path(__file__).resolve().parent / "../../build/release"
DEFAULTS = {("report",): ["--lang", "ko", "--out", "work"]}  # Flags that follow override them.


def launch(*words: str) -> None:
    os.environ["PATH"] = f"{BUILD}:{os.getenv('PATH', os.defpath)}"
    os.execvp("wm", ["wm", *words[:1], *DEFAULTS.get(words[:1], []), *words[1:]])


if __name__ == "__main__":
    launch(*sys.argv[1:])
