"""Downloads one address into the cache, resuming and retrying."""

import logging
import os
import time
from http import HTTPStatus

import requests
from msgspec.structs import replace

from scenery_build import __version__
from scenery_build.errors import InputError
from scenery_build.fetch.cache import CachedDownload, DownloadState
from scenery_build.runtime.progress import Progress

log = logging.getLogger(__name__)

FIRST_PAUSE_S = 1.0
_MAX_PAUSE_S = 60.0
_TIMEOUT_S = 60
_CHUNK_BYTES = 2**16
_PASSING_FAULTS = frozenset({408, 429, 500, 502, 503, 504})


class UnreachableError(InputError):
    """The server kept failing, so asking it for more is a waste of time."""


class _TryAgain(Exception):
    def __init__(self, reason: str, pause_s: float = 0) -> None:
        super().__init__(reason)
        self.pause_s = pause_s


class Downloader:
    def __init__(self, session: requests.Session, *, retries: int, refresh: bool, progress: Progress) -> None:
        self._session, self._retries, self.refresh, self._progress = session, retries, refresh, progress
        self.received_bytes = 0

    def obtain(self, entry: CachedDownload) -> bool:
        """False if the server has no such file. A file in the cache is always whole."""
        if not self.refresh and (entry.path.exists() or entry.note.absent):
            return entry.path.exists()
        failures, furthest = 0, _size(entry)
        while True:
            try:
                return self._attempt(entry)
            except (_TryAgain, requests.RequestException) as error:
                # An attempt that got further than any before is not held against the server.
                failures, furthest = (0, _size(entry)) if _size(entry) > furthest else (failures + 1, furthest)
                reason = _reason(error)
                if failures > self._retries:
                    raise UnreachableError(f"cannot download {entry.shown}: {reason}.") from None
                pause_s = min(
                    max(FIRST_PAUSE_S * 2 ** min(failures - 1, 10), getattr(error, "pause_s", 0)), _MAX_PAUSE_S
                )
                log.warning("%s: %s. Trying again in %g s.", entry.path.name, reason, pause_s)
                time.sleep(pause_s)

    def _attempt(self, entry: CachedDownload) -> bool:
        note = entry.note
        start = _size(entry) if note.partial_edition else 0
        headers = {"User-Agent": f"scenery-build/{__version__}", "Accept-Encoding": "identity"}
        if start and note.partial_edition:
            headers |= {"Range": f"bytes={start}-", "If-Range": note.partial_edition}
        elif note.edition and entry.path.exists():
            headers["If-None-Match" if note.edition.startswith('"') else "If-Modified-Since"] = note.edition
        with self._session.get(entry.url, headers=headers, stream=True, timeout=_TIMEOUT_S) as response:
            status = response.status_code
            if status == HTTPStatus.NOT_FOUND:
                if entry.path.exists():
                    log.warning("%s is no longer on the server. Keeping the cached copy.", entry.shown)
                _ = response.content  # reading it keeps the connection open
            elif status != HTTPStatus.NOT_MODIFIED:
                resumed = status == HTTPStatus.PARTIAL_CONTENT
                if status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE or (
                    resumed and not _continues(response, start, note)
                ):
                    entry.partial.unlink(missing_ok=True)
                    raise _TryAgain("the server cannot resume it")
                _check(response, entry)
                self._save(response, entry, start if resumed else 0)
        return entry.path.exists()

    def _save(self, response: requests.Response, entry: CachedDownload, start: int) -> None:
        edition = _edition(response)
        if not start:
            entry.partial.unlink(missing_ok=True)
            entry.remember(replace(entry.note, partial_edition=edition))
        length = response.headers.get("Content-Length", "")
        total = start + int(length) if length.isdecimal() else 0
        with entry.partial.open("ab") as file, self._progress(entry.path.name) as advance:
            for chunk in response.iter_content(_CHUNK_BYTES):
                file.write(chunk)
                self.received_bytes += len(chunk)
                advance(file.tell(), max(total, file.tell()))
            file.flush()
            os.fsync(file.fileno())
        entry.partial.replace(entry.path)
        entry.remember(DownloadState(edition=edition))
        log.info("Downloaded %s (%.1f MB)", entry.path.name, entry.path.stat().st_size / 1e6)


def _size(entry: CachedDownload) -> int:
    return entry.partial.stat().st_size if entry.partial.exists() else 0


def _edition(response: requests.Response) -> str | None:
    """None where bytes cannot be resumed: a weak ETag does not vouch for them, and a compressed stream has others."""
    if response.headers.get("Content-Encoding", "identity") != "identity":
        return None
    etag = response.headers.get("ETag", "")
    return etag if etag.startswith('"') else response.headers.get("Last-Modified")


def _continues(response: requests.Response, start: int, note: DownloadState) -> bool:
    """Checked here too, since some servers ignore If-Range."""
    span, _, total = response.headers.get("Content-Range", "").partition("/")
    is_the_rest = total.isdecimal() and span == f"bytes {start}-{int(total) - 1}"
    return is_the_rest and _edition(response) == note.partial_edition


def _check(response: requests.Response, entry: CachedDownload) -> None:
    answer = f"the server answered {response.status_code} {response.reason}"
    if response.status_code in _PASSING_FAULTS:
        pause = response.headers.get("Retry-After", "")
        raise _TryAgain(answer, float(pause) if pause.isdecimal() else 0)
    if response.status_code not in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
        raise InputError(f"cannot download {entry.shown}: {answer}.")
    if response.headers.get("Content-Type", "").startswith("text/html"):
        raise InputError(f"{entry.shown} is a web page, not data. Check the name, and any login page of your network.")


def _reason(error: BaseException) -> str:
    """The innermost cause: the outer ones repeat the whole address."""
    while isinstance(error, Exception) and (cause := error.__cause__ or error.__context__):
        error = cause
    return getattr(error, "strerror", None) or str(error)
