"""Printing. Names from users' files are shown as text: never as markup or control codes."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from earspan.project import Progress

SECONDS_BETWEEN_PLAIN_LINES = 10

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def section(heading: str, lines: list[str]) -> None:
    out.print(f"\n{printable(heading)}", style="bold")
    for line in lines:
        out.print(f"  {printable(line)}")


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A spinner on a terminal; an occasional line in a log."""
    last_line = time.monotonic()

    def show(message: str) -> None:
        nonlocal last_line
        status.update(Text(printable(message)))
        if not err.is_terminal and time.monotonic() > last_line + SECONDS_BETWEEN_PLAIN_LINES:
            last_line = time.monotonic()
            err.print(printable(message))

    with err.status("starting") as status:
        yield show
