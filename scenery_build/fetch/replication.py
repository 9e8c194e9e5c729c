"""Brings a cached OSM extract up to date with the change files that its header leads to."""

import logging
import os
import re
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import osmium

from scenery_build.errors import InputError
from scenery_build.fetch.cache import CachedDownload
from scenery_build.fetch.download import Downloader
from scenery_build.ingest.osm.changes import SEQUENCE_KEY, apply_changes
from scenery_build.ingest.paths import InputFile
from scenery_build.runtime.files import replacing

log = logging.getLogger(__name__)

MAX_CHANGES = 1_500
# Changes are applied in memory, where they take some ten times their packed size.
_MAX_CHANGE_BYTES = 128 * 2**20
_ALWAYS_WORTH_BYTES = 2**20
_URL_KEY, _TIME_KEY = "osmosis_replication_base_url", "osmosis_replication_timestamp"


class _GapError(InputError):
    """The server lacks a change in the middle of the series."""


def catch_up(extract: CachedDownload, downloader: Downloader) -> bool:
    """False if the whole file must be asked for instead. Raises InputError, changing nothing, if there is a gap."""
    try:
        header = osmium.FileProcessor(osmium.io.File(str(extract.path.absolute()), "pbf")).header
    except RuntimeError:
        return False
    if not ((server := _server(extract.url, header.get(_URL_KEY))) and header.get(SEQUENCE_KEY).isdecimal()):
        return False
    with tempfile.TemporaryDirectory(prefix=".changes-", dir=extract.path.parent) as folder:
        try:
            _apply_newer(extract.path, header, server, Path(folder), downloader)
        except _GapError:
            raise
        except (InputError, RuntimeError) as error:
            log.warning("Asking for the whole of %s: %s", extract.path.name, error)
            return False
    return True


def _server(extract_url: str, base_url: str) -> str | None:
    """A download must not send us to another host, nor off an encrypted connection."""
    try:
        own, named = urlsplit(extract_url), urlsplit(base_url)
    except ValueError:
        return None
    if named.hostname != own.hostname or named.scheme not in ("http", "https"):
        return None
    return named._replace(scheme="https" if own.scheme == "https" else named.scheme).geturl().rstrip("/")


def _apply_newer(extract: Path, header: osmium.io.Header, server: str, folder: Path, downloader: Downloader) -> None:
    own, state = int(header.get(SEQUENCE_KEY)), CachedDownload(folder, f"{server}/state.txt")
    text = state.path.read_text(errors="replace") if downloader.obtain(state) else ""
    facts = dict(re.findall(r"(?m)^(\w+)=(\S+)", text.replace("\\", "")))
    if not facts.get("sequenceNumber", "").isdecimal():
        raise InputError(f"{state.shown} does not say which change is the newest.")
    if (newest := int(facts["sequenceNumber"])) == own:
        return
    if not own < newest <= own + MAX_CHANGES:
        raise InputError(f"it is edition {own}, and the server is at {newest}.")
    changes = _download_changes(extract, range(own + 1, newest + 1), server, folder, downloader)
    header.set(SEQUENCE_KEY, str(newest))
    header.set(_TIME_KEY, facts.get("timestamp", ""))
    with replacing(extract) as partial:
        apply_changes(extract.absolute(), changes, partial.absolute(), header)
        with partial.open("ab") as written:
            os.fsync(written.fileno())
    log.info("Brought %s from edition %d to %d", extract.name, own, newest)


def _download_changes(
    extract: Path, numbers: range, server: str, folder: Path, downloader: Downloader
) -> list[InputFile]:
    changes: list[InputFile] = []
    bytes_left = min(max(extract.stat().st_size, _ALWAYS_WORTH_BYTES), _MAX_CHANGE_BYTES)
    for number in numbers:
        change = CachedDownload(folder, f"{server}/{f'{number:011,}'.replace(',', '/')}.osc.gz")
        if not downloader.obtain(change):
            if not changes:
                raise InputError(f"the server no longer has change {number}.")
            raise _GapError(
                f"{change.shown} is missing, between changes that the server has. {extract} is left as it was; "
                "delete it to download the whole extract."
            )
        if (bytes_left := bytes_left - change.path.stat().st_size) < 0:
            raise InputError("its changes are too large to be worth applying.")
        changes.append(InputFile(change.path))
    return changes
