"""Figures as PNG, drawn without a browser."""

import json
from typing import Any


def png(spec: dict[str, Any], scale: float = 1) -> bytes:
    from vl_convert import vegalite_to_png

    # With no allowed address, drawing can fetch nothing.
    return vegalite_to_png(json.dumps(spec), scale=scale, allowed_base_urls=[])
