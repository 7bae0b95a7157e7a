"""Telling a caller what a project would have put in its ledger or its checks."""

import inspect
import warnings
from itertools import takewhile


def warn(message: str) -> None:
    """At the caller's own line, since Python shows a warning only once for each line."""
    modules = (entry.frame.f_globals.get("__name__", "") for entry in inspect.stack(0))
    ours = takewhile(lambda name: name.startswith(("earspan.", "contextlib")), modules)
    warnings.warn(message, stacklevel=len(list(ours)) + 1)
