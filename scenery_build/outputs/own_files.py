"""An airport's ground network, tower or runway use is the maker's own, and is left alone, unless we signed it."""

from pathlib import Path

import xxhash

_KINDS = (".groundnet.xml", ".twr.xml", ".rwyuse.xml")
_SIGNATURE = b"<!-- Written by scenery-build, which keeps this file once you edit or replace it. %s -->\n"


def may_be_makers(path: str) -> bool:
    """Return whether a maker's file at this path from the root takes the place of ours."""
    return path.startswith("Airports/") and path.endswith(_KINDS)


def airport_of(path: str) -> str:
    """Return the identifier of the airport that a file under `Airports/` describes; "" for any other path."""
    return path.rpartition("/")[2].partition(".")[0] if path.startswith("Airports/") else ""


def sign(content: bytes) -> bytes:
    """Return an XML document with a last line that tells whether it has been changed since."""
    body = content.rstrip() + b"\n"
    return body + _SIGNATURE % xxhash.xxh3_64_hexdigest(body).encode()


def is_makers(file: Path, ours: bytes = b"") -> bool:
    """Return whether there is a file that we did not sign, and that is not `ours` as a power cut can leave it."""
    content = file.read_bytes().rstrip(b"\0") if file.is_file() else b""
    return not ours.startswith(content) and content != sign(content[: content.rfind(b"<!--")])
