"""An experiment for tests of faults. Its later trials wait until a file called `open` exists."""

import os
import time
from pathlib import Path

import assim


class Gated(assim.Experiment):
    trials: int = 256
    folder: str = ""  # where the gate is, and where each process that takes a chunk leaves its id
    free: int = 64  # trials that do not wait
    pause: float = 0
    words: Path | None = None
    crash: bool = False

    def load(self):
        return assim.read_text(self.words).text if self.words else ""

    def simulate(self, batch):
        if self.folder:
            (Path(self.folder) / f"{os.getpid()}.pid").touch()
            while batch.numbers[0] >= self.free and not (Path(self.folder) / "open").exists():
                batch.progress(0.5)
                time.sleep(0.02)
        if self.crash:
            os._exit(9)
        time.sleep(self.pause)
        draws = [rng.random() for rng in batch.generators]
        return {"value": draws, "words": [self.data] * len(batch)}

    def report(self, rows):
        yield assim.Table("count", "Count", [{"rows": len(rows)}])
        yield assim.Claim("any", "", "", lambda: assim.holds(True, ""))
