"""What a suite works with: wm, the peers, the inputs and a scratch folder."""

import pickle
import shutil
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from inputs import Inputs
from process import Measurement, best_of, measure

PEER_LAUNCHER = Path(__file__).with_name("peer_process.py")


@dataclass
class Harness:
    wm: Path
    inputs: Inputs
    scratch: Path
    repeat: int
    with_peers: bool
    soak_seconds: int
    pythons: dict[str, Path]  # For the peers that need an environment of their own.
    _peer_results: dict = field(default_factory=dict)

    def run_wm(self, *arguments, **options) -> Measurement:
        """One run, timed as a whole process. The options are those of `process.measure`."""
        return measure([self.wm, *arguments], **options)

    def time_wm(self, *arguments, repeat: int | None = None, **options) -> Measurement:
        return best_of(self.run_wm(*arguments, **options) for _ in range(repeat or self.repeat))

    def time_peer(
        self, peer: str, task: str, *arguments, repeat: int | None = None, rounds: int = 1
    ) -> Measurement | None:
        """Time the function `task` of `peers/<peer>_peer.py`, unless the peer cannot do the job.

        Each of `repeat` processes calls it `rounds` times. Suites share the result.
        """
        request = (peer, task, arguments, rounds)
        if request not in self._peer_results:
            runs = [self._run_peer(request) for _ in range(repeat or self.repeat)]
            self._peer_results[request] = best_of(runs) if all(runs) else None
        return self._peer_results[request]

    def empty_folder(self, name: str) -> Path:
        folder = self.scratch / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder

    def _run_peer(self, request: tuple) -> Measurement | None:
        exchange = self.empty_folder("peer") / "exchange.pickle"
        exchange.write_bytes(pickle.dumps(request))
        python = self.pythons.get(request[0], sys.executable)
        process = measure([python, PEER_LAUNCHER, exchange])
        inside = pickle.loads(exchange.read_bytes())
        return inside and replace(inside, peak_bytes=inside.peak_bytes or process.peak_bytes)
