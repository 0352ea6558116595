"""Make the README's screenshot from real runs: `uv run python docs/screenshot.py`.

It trains for a minute or two, in a temporary history, and writes docs/images/dashboard.svg.
"""

import asyncio
import os
import re
import sys
import time
from contextlib import chdir
from pathlib import Path
from subprocess import DEVNULL, Popen
from tempfile import TemporaryDirectory

import assim
from assim.tui.app import Dashboard

PICTURE = Path(__file__).resolve().parent / "images" / "dashboard.svg"
SIZE = (160, 50)
SHARE_DONE = 0.6


async def photograph() -> str:
    """The dashboard as it is when the newest run is more than half done."""
    dashboard = Dashboard()
    async with dashboard.run_test(size=SIZE) as pilot:
        while not (entry := dashboard.home.runs.list.entry) or entry.done < SHARE_DONE:
            if entry and entry.status != "running":
                sys.exit(f"The factorial is {entry.status}.")
            await pilot.pause(0.2)
        return dashboard.export_screenshot(title="assim tui")


def main() -> None:
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ["ASSIM_HOME"] = folder
        assim.run("counterexamples")
        assim.run("xor", label="as in the paper")
        assim.run("xor", hidden=4, label="a wider hidden layer")
        assim.sweep("xor", {"hidden": [2, 3, 4], "momentum": [0.8, 0.9]})
        last = assim.run("xor", bits=3, hidden=3, label="parity")
        command = [sys.executable, "-m", "assim", "run", "factorial", "--label", "the full design"]
        with Popen(command, stdout=DEVNULL, stderr=DEVNULL) as factorial:
            try:
                while assim.load().id == last.id and factorial.poll() is None:
                    time.sleep(0.1)
                picture = asyncio.run(photograph())
            finally:
                factorial.terminate()
    # An SVG in a README may fetch nothing, so it names fonts that the reader already has.
    picture = re.sub(r"\s*@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    picture = picture.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,")
    # Viewers other than browsers would drop the spaces that keep the columns in line.
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
    PICTURE.parent.mkdir(exist_ok=True)
    PICTURE.write_text(picture, "utf-8")


if __name__ == "__main__":
    main()
