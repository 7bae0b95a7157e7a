"""Figures as PNG, drawn without a browser."""

import struct
import zlib
from typing import Any

SIGNATURE_LENGTH = 8


def png(spec: dict[str, Any], scale: float = 1) -> bytes:
    from vl_convert import vegalite_to_png

    # With no allowed address, drawing can fetch nothing.
    return _packed(vegalite_to_png(spec, scale=scale, allowed_base_urls=[]))


def _packed(image: bytes) -> bytes:
    """The same pixels in a half to a fifth of the bytes: Dagster stores them with every run."""
    chunks: dict[bytes, bytes] = {}
    at = SIGNATURE_LENGTH
    while at < len(image):
        length, kind = struct.unpack_from(">I4s", image, at)
        chunks[kind] = chunks.get(kind, b"") + image[at + 8 : at + 8 + length]
        at += length + 12
    chunks[b"IDAT"] = zlib.compress(zlib.decompress(chunks[b"IDAT"]))
    return image[:SIGNATURE_LENGTH] + b"".join(
        struct.pack(f">I4s{len(body)}sI", len(body), kind, body, zlib.crc32(kind + body))
        for kind, body in chunks.items()
    )
