"""Opens a raster with GDAL."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape, unescape

import numpy as np
import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from scenery_build.errors import InputError
from scenery_build.ingest.paths import InputFile

# GDAL's network file systems open no address but the one that is allowed.
_GDAL_SETTINGS = {"GDAL_CACHEMAX": 192 * 2**20, "CPL_VSIL_CURL_ALLOWED_FILENAME": "none"}
_VRT_SOURCE = re.compile(r"<Source(?:Filename|Dataset)\b[^<>]*>([^<]+)", re.IGNORECASE)
_SERVICE = re.compile(rb"[^\0]*<(?:GDAL_WMS|GDAL_WMTS|WCS_GDAL|\w*_?Capabilities|TileMap)\b", re.IGNORECASE)
_ON_NETWORK = re.compile(
    r"\b(?:https?|ftp)://|/vsi(?:curl|s3|gs|az|adls|oss|swift|webhdfs)(?:_streaming)?[/?]", re.IGNORECASE
)

_GLCC_COLUMNS, _GLCC_ROWS = 43_200, 21_600
_GLCC_VRT = f"""<VRTDataset rasterXSize="{_GLCC_COLUMNS}" rasterYSize="{_GLCC_ROWS}"><SRS>EPSG:4326</SRS>
<GeoTransform>-180, {1 / 120!r}, 0, 90, 0, {-1 / 120!r}</GeoTransform>
<VRTRasterBand dataType="Byte" band="1" subClass="VRTRawRasterBand"><SourceFilename>{{}}</SourceFilename>
</VRTRasterBand></VRTDataset>"""


@contextmanager
def open_raster(file: InputFile) -> Iterator[Any]:
    """A rasterio dataset. GDAL's errors, while it is read too, become InputError."""
    with file.on_disk() as path, rasterio.Env(**_GDAL_SETTINGS):
        _check_is_local(path, file)
        try:
            with _opened(path) as dataset:
                _check(dataset, path, file)
                yield dataset
        except (RasterioError, CPLE_BaseError) as error:
            cause = str(error.__cause__ or error).replace(str(path), file.name).rstrip(".")
            raise InputError(
                f"{file} is damaged, cut short or not a raster (GDAL: {cause}).{_hint(file)} "
                "Check the file, or download it again."
            ) from error


def _check_is_local(path: Path, file: InputFile) -> None:
    """GDAL would download what a VRT or a map service's description names. We could not tell its changes."""
    waiting, seen = [path], set()
    while waiting:
        part = waiting.pop()
        if (real := os.path.realpath(part)) not in seen:
            seen.add(real)
            start, names = _start_and_sources(part)
            if _SERVICE.match(start) or any(map(_ON_NETWORK.search, names)):
                # The address is not shown, as it may hold a password.
                raise InputError(
                    f"{file}: {part.name} names a part on the network. Download the parts, and ingest those."
                )
            waiting += [part.parent / name for name in names]


def _start_and_sources(path: Path) -> tuple[bytes, list[str]]:
    """Its first bytes, by which GDAL knows it whatever its suffix; and what it names, if it is a VRT."""
    try:
        with path.open("rb") as stream:
            start = stream.read(1024)
            text = (start + stream.read()).decode(errors="replace") if b"<VRTDataset" in start else ""
    except OSError:
        return b"", []  # GDAL reports it.
    return start, [unescape(name) for name in _VRT_SOURCE.findall(text)]


def _opened(path: Path) -> Any:
    with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        # USGS ships the global GLCC image as bare bytes, with no header.
        if path.suffix.lower() == ".img" and path.stat().st_size == _GLCC_COLUMNS * _GLCC_ROWS:
            return rasterio.open(_GLCC_VRT.format(escape(str(path))))
        dataset = rasterio.open(path)
        if dataset.driver != "VRT" or not dataset.count or dataset.nodata is not None or dataset.dtypes[0] == "uint8":
            return dataset
        # With no nodata value, a mosaic would read as 0 m between its parts.
        with dataset:
            tag = f"<NoDataValue>{65535 if dataset.dtypes[0].startswith('u') else -32768}</NoDataValue>"
            text = re.sub("<VRTRasterBand[^>]*[^/]>", rf"\g<0>{tag}", dataset.tags(ns="xml:VRT")["xml:VRT"], count=1)
        return rasterio.open(text, ROOT_PATH=str(path.parent))


def _check(dataset: Any, path: Path, file: InputFile) -> None:
    if not dataset.count:
        raise InputError(f"{file} holds several rasters. Save the one that you want as a GeoTIFF with gdal_translate.")
    if dataset.count >= 3 and dataset.dtypes[0] == "uint8":
        raise InputError(f"{file} is a colour picture. Download the data itself, which has one band.")
    if dataset.transform.is_identity or dataset.transform.is_degenerate:
        raise InputError(f"{file} does not say where it lies. Put its world file or header beside it.")
    # GDAL reads what is missing from these as zeros.
    whole_bytes = dataset.width * dataset.height * np.dtype(dataset.dtypes[0]).itemsize
    if dataset.driver in ("ENVI", "EHdr") and path.stat().st_size < whole_bytes:
        raise InputError(f"{file} is cut short: its header promises {whole_bytes:,} bytes. Download it again.")


def _hint(file: InputFile) -> str:
    if file.suffix == ".hgt":
        return " An .hgt file's name must start with its corner, as in N21W158.hgt."
    return " A .bil or .flt file needs its .hdr beside it." if file.suffix in (".bil", ".flt") else ""
