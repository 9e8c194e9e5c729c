"""A bucket has only one STG file in `Objects/`, so a maker's own lines have to share it with ours."""

from pathlib import Path

from scenery_build.formats.stg import SIGNATURE

_DIVIDER = b"# Lines below this one are yours, and are kept when the scenery is built again.\n"


def is_shared(path: str) -> bool:
    return path.startswith("Objects/") and path.endswith(".stg")


def own_lines(path: Path) -> bytes:
    """What a maker has written in an STG file: all of it, unless it is one of ours."""
    content = path.read_bytes() if path.exists() else b""
    if not content.startswith(SIGNATURE.encode()):
        return content.strip(b"\0")  # as a power cut can leave one of ours
    return content.partition(_DIVIDER.strip())[2].lstrip(b"\r\n")


def with_own_lines(ours: bytes, path: Path) -> bytes:
    """The new content of the STG file at `path`."""
    return ours + _DIVIDER + own_lines(path)
