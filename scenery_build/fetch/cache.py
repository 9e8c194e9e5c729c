"""Where a download lies in the cache, and what is remembered about it."""

import hashlib
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import msgspec

from scenery_build.runtime.files import PARTIAL_SUFFIX, write_atomically


class DownloadState(msgspec.Struct, frozen=True):
    """An edition is the server's ETag or Last-Modified date."""

    absent: bool = False
    edition: str | None = None
    partial_edition: str | None = None


class CachedDownload:
    """The cache mirrors the addresses. Its own files begin with a dot, so `ingest` passes them by."""

    def __init__(self, cache: Path, url: str) -> None:
        self.url, self.shown = url, shown_url(url)
        _scheme, *folders, name = map(_file_name, filter(None, self.shown.split("/")))
        if query := urlsplit(url).query:
            folders.append(hashlib.sha256(query.encode()).hexdigest()[:16])
        self.path = cache.joinpath(*folders, name)
        self.partial = self.path.with_name(f".{name}{PARTIAL_SUFFIX}")
        self._note_path = self.path.with_name(f".{name}.json")

    @property
    def note(self) -> DownloadState:
        """What was last remembered; a blank state if that is missing or damaged."""
        try:
            return msgspec.json.decode(self._note_path.read_bytes(), type=DownloadState)
        except (FileNotFoundError, msgspec.DecodeError):
            return DownloadState()

    def remember(self, note: DownloadState) -> None:
        """Replaces `note`."""
        write_atomically(self._note_path, msgspec.json.encode(note))


def shown_url(url: str) -> str:
    """Without its login and query, which may hold secrets."""
    address = urlsplit(url)
    return f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"


def _file_name(segment: str) -> str:
    return re.sub(r"^\.|[^\w.+-]", "_", unquote(segment))
