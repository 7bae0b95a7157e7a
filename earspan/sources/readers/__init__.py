"""One module per outside format, named after it. Adding a module here adds the format."""

import importlib
import pkgutil
from typing import cast

from earspan.sources.reader import Reader

# Asked in this order: plain takes what the others leave.
_FORMATS = sorted(
    (module.name for module in pkgutil.iter_modules(__path__)), key=lambda name: name == "plain"
)

READERS = {name: cast(Reader, importlib.import_module(f"{__name__}.{name}")) for name in _FORMATS}
