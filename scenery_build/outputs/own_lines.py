"""A bucket has only one STG file in `Objects/`, so a maker's own lines have to share it with ours."""

import codecs
import re
from pathlib import Path

from scenery_build.formats.stg import SIGNATURE

_DIVIDER = b"# Lines below this one are yours, and are kept when the scenery is built again.\n"
_SIGNATURE_LINE = re.compile(rb"^%b[ \t\r]*$" % re.escape(SIGNATURE.encode()), re.MULTILINE)


def is_shared(path: str) -> bool:
    """Return whether the file at this path from the root may hold a maker's lines too."""
    return path.startswith("Objects/") and path.endswith(".stg")


def own_lines(path: Path) -> bytes:
    """What a maker has written in an STG file: all of it, but for our lines, from the signature to the divider."""
    content = path.read_bytes().removeprefix(codecs.BOM_UTF8) if path.exists() else b""
    if not (signature := _SIGNATURE_LINE.search(content)):
        return content.strip(b"\0")  # as a power cut can leave one of ours
    return content[: signature.start()] + content.partition(_DIVIDER.strip())[2].lstrip(b"\r\n")


def with_own_lines(ours: bytes, path: Path) -> bytes:
    """The new content of the STG file at `path`."""
    return ours + _DIVIDER + own_lines(path)
