"""A few trials of `python -m benchmarks.faults`. It forks, so it has a process of its own."""

import subprocess
import sys

import pytest

from tests.support import CHECKOUT


@pytest.mark.slow
def test_kills_an_interrupt_and_a_lack_of_room_are_survived():
    command = [sys.executable, "-m", "benchmarks.faults", "kill=2", "interrupt=1", "size=1"]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert sum(int(line.split()[1]) for line in done.stdout.splitlines()) == 4
