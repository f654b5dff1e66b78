"""The child process of one peer run: replaces the request in a file with its measurement."""

import importlib
import os
import pickle
import sys
from pathlib import Path

from process import best_of

if __name__ == "__main__":
    exchange = Path(sys.argv[1])
    peer, task, arguments, rounds = pickle.loads(exchange.read_bytes())
    # Whatever a peer spills or writes lands in the scratch folder.
    os.chdir(exchange.parent)
    module = importlib.import_module(f"peers.{peer.lower()}_peer")
    try:
        result = best_of(getattr(module, task)(*arguments) for _ in range(rounds))
    except NotImplementedError:
        result = None
    exchange.write_bytes(pickle.dumps(result))
