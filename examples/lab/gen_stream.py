"""Writes a sample stream to work/stream.jsonl. It takes the flags of `wm gen`."""

import sys
from pathlib import Path

from wm import launch

Path("work").mkdir(exist_ok=True)
launch("gen", "--output", "work/stream.jsonl", *sys.argv[1:])
