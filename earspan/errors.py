"""The one exception that is shown to users as a message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class EarspanError(Exception):
    """Something the user can put right. The message names the cause and the remedy.

    The message may reach Dagster's logs, so it holds no listening data. Anything quoted from a
    file goes in `private`, which only the terminal shows.
    """

    def __init__(self, message: str, *, private: str = "") -> None:
        super().__init__(message)
        self.private = private


def did_you_mean(name: str, known: Iterable[str], otherwise: str) -> str:
    near = get_close_matches(name, [*known], 1)
    return f"Did you mean {near[0]}?" if near else otherwise
