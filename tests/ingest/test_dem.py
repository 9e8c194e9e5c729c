import gzip
import http.server
import shutil
import threading
import zipfile

import numpy as np
import pyproj
import pytest
import rasterio
from hypothesis import given, settings
from hypothesis import strategies as st

from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.raster import resample, voids
from scenery_build.ingest.raster.srtm import SrtmTile
from scenery_build.model.rasters import Lattice
from tests.support.shared import shared

POST = 1 / 1200


def plane(lon, lat):
    return 1000 + 900 * (lon - 7) - 500 * (lat - 46)


def sloping(shop, name, west, north, step, shape, step_y=None, **profile):
    row, column = np.indices(shape) + 0.5
    heights = plane(west + column * step, north - row * (step_y or step)).astype(np.float32)
    return shop.raster(name, heights, west, north, step, step_y=step_y, **profile)


@pytest.mark.parametrize(
    "name, member",
    [("N34W119.SRTMGL3.hgt.zip", "N34W119.hgt"), ("NASADEM_HGT_n34w119.zip", "n34w119.hgt"), ("n34w119.HGT.gz", "")],
)
def test_srtm_is_copied_post_for_post_under_each_distributors_name(shop, name, member):
    row, column = np.indices((1201, 1201))
    content = shop.hgt("plain.hgt", row + 2 * column).read_bytes()
    if member:
        with zipfile.ZipFile(shop.path(name), "w") as archive:
            archive.writestr(member, content)
            archive.writestr("n34w119.num", b"not heights")
    else:
        shop.path(name).write_bytes(gzip.compress(content, 1))
    shop.ingest("dem", shop.path(name))
    lon, lat, height, _ = shop.samples()
    assert len(height) == 1201**2
    assert np.array_equal(height, np.rint((35 - lat) * 1200 + 2 * (lon + 119) * 1200))


@pytest.mark.parametrize(
    "west, north, step, step_y, profile, lattice",
    [
        (7 - 1 / 4800, 47 + 1 / 7200, 1 / 2400, 1 / 3600, {}, Lattice(2400, 3600, 0)),  # as Copernicus is
        (7, 47, 0.00833333333333, None, {"driver": "EHdr"}, Lattice(120, 120, 0.5)),  # as GTOPO30 is
        (7, 47, 1 / 10800, None, {"crs": "EPSG:4258"}, Lattice(10800, 10800, 0.5)),
        (7, 46, POST, -POST, {}, Lattice(1200, 1200, 0.5)),  # south up
        (7.00013, 47, 0.00028, None, {}, Lattice(3600, 3600, 0)),  # on no lattice
        (7, 47, 1 / 54000, None, {}, Lattice(10800, 10800, 0)),  # averaged down
    ],
)
def test_each_sample_lands_in_its_place(shop, west, north, step, step_y, profile, lattice):
    name = "dem.bil" if "driver" in profile else "dem.tif"
    shop.ingest("dem", sloping(shop, name, west, north, step, (300, 280), step_y, **profile))
    lon, lat, height, _ = shop.samples()
    assert {block.lattice for block in shop.blocks()} == {lattice}
    assert np.abs(height - plane(lon, lat)).max() < 0.002
    cells = 300 * 280 * abs(step * (step_y or step)) * lattice.per_lon_degree * lattice.per_lat_degree
    assert len(height) == pytest.approx(cells, rel=0.04)


def test_gtopo30_is_read_from_its_tarball(shop):
    heights = np.full((60, 48), -9999, ">i2")
    heights[20:40, 10:30] = -28
    heights.tofile(shop.path("parts/E020N90.DEM"))
    shop.path("parts/E020N90.HDR").write_text(
        "BYTEORDER M\nLAYOUT BIL\nNROWS 60\nNCOLS 48\nNBANDS 1\nNBITS 16\nNODATA -9999\n"
        "ULXMAP 20.00416666666667\nULYMAP 89.99583333333334\nXDIM 0.00833333333333\nYDIM 0.00833333333333\n"
    )
    shop.path("parts/E020N90.PRJ").write_text(
        "Projection GEOGRAPHIC\nDatum WGS84\nZunits METERS\nUnits DD\nParameters\n"
    )
    shop.ingest("dem", shutil.make_archive(shop.path("e020n90"), "gztar", shop.folder / "parts"))
    lon, _, height, filled = shop.samples()
    assert height[~filled].tolist() == [-28] * 400 and lon[~filled].min() == pytest.approx(20 + 10.5 / 120)


def test_a_global_dem_from_0_to_360_wraps_and_reaches_both_poles(shop):
    lon, lat = np.meshgrid(np.arange(721) / 2, 90 - np.arange(361) / 2)
    shop.ingest("dem", shop.raster("world.tif", (lon % 360 + 10 * lat).astype("f4"), -0.25, 90.25, 0.5))
    lon, lat, height, _ = shop.samples()
    assert (lon.min(), lon.max(), lat.min(), lat.max(), len(lon)) == (-180, 179.5, -90, 90, 720 * 361)
    assert np.array_equal(height, lon % 360 + 10 * lat)


def test_the_summit_of_a_projected_cone_keeps_its_place(shop):
    x, y = pyproj.Transformer.from_crs(4326, 3035, always_xy=True).transform(15.3, 47.2)
    cone = 2000 - 12.5 * np.hypot(*(np.indices((201, 201)) - 100))
    shop.ingest("dem", shop.raster("cone.tif", cone, x - 100.5 * 25, y + 100.5 * 25, 25, crs="EPSG:3035"))
    lon, lat, height, _ = shop.samples()
    distance_m = pyproj.Geod(ellps="WGS84").inv(lon, lat, np.full_like(lon, 15.3), np.full_like(lon, 47.2))[2]
    assert distance_m[height.argmax()] < 25
    assert np.abs(height - (2000 - distance_m / 2))[distance_m > 60].max() < 2.5


@pytest.mark.parametrize("crs, x, y", [("EPSG:3031", 0, 0), ("EPSG:32760", 820_000, 8_140_000)])
def test_a_projected_dem_over_a_pole_or_the_antimeridian_has_no_gap(shop, crs, x, y):
    heights = np.full((20, 20), 2800, "i2")
    shop.ingest("dem", shop.raster("dem.tif", heights, x - 20_000, y + 20_000, 2000, crs=crs))
    lon, lat, height, _ = shop.samples()
    per_lon, per_lat, _ = shop.blocks()[0].lattice
    columns, rows = np.meshgrid(np.arange(-180 * per_lon, 180 * per_lon), np.unique(np.rint(lat * per_lat)))
    east, north = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(columns / per_lon, rows / per_lat)
    assert len(height) == pytest.approx(np.sum((abs(east - x) <= 20_000) & (abs(north - y) <= 20_000)), abs=3)
    assert lon.min() == -180 and lon.max() > 179.8 and set(height) == {2800}
    assert crs != "EPSG:3031" or lat.min() == -90


def test_warping_does_not_depend_on_the_window(shop, monkeypatch):
    heights = np.random.default_rng(1).uniform(0, 99, (600, 600)).astype("f4")
    path = shop.raster("lidar.tif", heights, 500_000, 4_000_000, 2, crs="EPSG:32610")
    shop.ingest("dem", path)
    whole = shop.samples()
    monkeypatch.setattr(resample, "_MAX_WINDOW_PIXELS", 5_000)
    shop.ingest("dem", "--credit", "again", path)
    assert np.allclose(shop.samples()[2], whole[2], rtol=0, atol=1e-3)
    assert whole[2].std() < heights.std() / 4


def test_a_void_in_a_plateau_is_filled_and_counted(shop):
    heights = np.full((1201, 1201), 1000)
    heights[140:160, 140:160] = heights[:9, :9] = heights[600:620, -5:] = -32768
    result = shop.ingest("dem", shop.hgt("N46E007.hgt", heights))
    _, _, height, filled = shop.samples()
    assert len(height) == 1201**2 and np.allclose(height, 1000) and filled.sum() == 581
    assert "581 filled posts" in result.stdout


@settings(max_examples=25)
@given(st.lists(st.tuples(*[st.integers(180, 520)] * 2, *[st.integers(1, 60)] * 2), min_size=1, max_size=4))
def test_filling_is_exact_on_a_plane_across_blocks(holes):
    row, column = np.indices((768, 768))
    truth = (3 * row - 2 * column).astype("f4")
    holed = truth.copy()
    for top, left, height, width in holes:
        holed[top : top + height, left : left + width] = np.nan
    holed[300, 300] = np.nan
    values, filled = voids.fill_voids([np.hsplit(line, 3) for line in np.vsplit(holed, 3)], Lattice(3600, 3600, 0))
    assert np.allclose(values, truth[256:512, 256:512], atol=0.01)
    assert np.array_equal(filled, np.isnan(holed[256:512, 256:512]))


@pytest.mark.parametrize("no_data, tag", [(-3.4e38, -3.4e38), (-3.4e38, None), (np.nan, None), (-9999, None), (7, 7)])
def test_a_collar_is_not_filled_and_ground_below_the_sea_survives(shop, no_data, tag):
    heights = np.full((900, 900), no_data, "f4")
    heights[400:440, 400:440] = -80
    shop.ingest("dem", shop.raster("patch.tif", heights, 7, 47, POST, nodata=tag))
    _, _, height, filled = shop.samples()
    assert np.allclose(height, -80) and (~filled).sum() == 40**2 and len(height) <= 44**2
    assert all(np.isfinite(block.values).any() for block in shop.blocks())


@pytest.mark.parametrize(
    "stored, band, crs, options",
    [
        (5280, {"units": "ft"}, "EPSG:4326", []),
        (5280, {"units": "US survey foot"}, "EPSG:4326", []),
        (5280, {}, "EPSG:4269+6360", []),
        (5280, {}, "EPSG:4326", ["--unit", "ft"]),
        (6093, {"scales": 0.1, "offsets": 1000}, "EPSG:4326", []),
    ],
)
def test_units_scale_and_offset_give_metres(shop, stored, band, crs, options):
    path = shop.raster("dem.tif", np.full((9, 9), stored, "i2"), -105, 40, POST, band=band, crs=crs)
    shop.ingest("dem", *options, path)
    assert np.allclose(shop.samples()[2], 1609.3, atol=0.05)


@pytest.mark.parametrize(
    "values, place, words",
    [
        (np.full((9, 9), 14_000, "i2"), {}, "--unit ft"),
        (np.full((9, 9), 41, "u1"), {}, "land cover"),
        (np.full((9, 9), 41, "i2"), {"band": {"units": "degC"}}, "degC"),
        (np.full((9, 9), 41, "i2"), {"crs": "EPSG:2227", "west": 6e6, "north": 2e6, "step": 100}, "--unit"),
        (np.full((9, 9), 41, "i2"), {"crs": None}, "--crs"),
        (np.full((9, 9), 41, "i2"), {"west": 500_000, "north": 4e6}, "--crs"),
        (np.full((9, 9), 41, "i2"), {"west": 37, "north": -122}, "--swap-axes"),
        (np.full((9, 9), 41, "u1"), {"count": 3}, "picture"),
    ],
)
def test_a_doubtful_raster_is_refused_with_the_remedy(shop, values, place, words):
    message = shop.refusal("dem", shop.raster("odd.tif", values, **{"west": 7, "north": 47, "step": POST, **place}))
    assert "odd.tif" in message and words in message and not shop.sources()


def test_crs_and_swap_axes_mend_a_file(shop):
    swapped = rasterio.Affine(0, -POST, 47, POST, 0, 7)
    path = sloping(shop, "dem.tif", 7, 47, POST, (20, 30), crs=None, transform=swapped)
    assert "coordinate system" in shop.refusal("dem", "--crs", "EPSG:99999", path)
    shop.ingest("dem", "--crs", "epsg:4326", "--swap-axes", path)
    lon, lat, height, _ = shop.samples()
    assert len(height) == 600 and np.abs(height - plane(lon, lat)).max() < 0.002


@pytest.mark.parametrize("name, driver", [("a.tif", "GTiff"), ("a.bil", "EHdr"), ("a.img", "ENVI"), ("a.img", "HFA")])
def test_a_truncated_raster_is_never_read_as_zeros(shop, name, driver):
    path = sloping(shop, name, 7, 47, POST, (400, 400), driver=driver)
    path.write_bytes(path.read_bytes()[:400_000])
    assert name in shop.refusal("dem", path) and not shop.blocks()


def test_a_vrt_follows_its_parts_and_has_no_heights_between_them(shop):
    def part(name, left):
        return f"""<SimpleSource><SourceFilename relativeToVRT="1">{name}</SourceFilename><SourceBand>1</SourceBand>
        <SrcRect xOff="0" yOff="0" xSize="9" ySize="9"/><DstRect xOff="{left}" yOff="0" xSize="9" ySize="9"/>
        </SimpleSource>"""

    shop.path("all.vrt").write_text(
        f"""<VRTDataset rasterXSize="609" rasterYSize="9"><SRS>EPSG:4326</SRS>
        <GeoTransform>7, {POST}, 0, 47, 0, {-POST}</GeoTransform>
        <VRTRasterBand dataType="Int16" band="1">{part("a.tif", 0)}{part("b.tif", 600)}</VRTRasterBand></VRTDataset>"""
    )
    shop.raster("a.tif", np.full((9, 9), 500, "i2"), 7, 47, POST)
    for height in (600, 700):
        shop.raster("b.tif", np.full((9, 9), height, "i2"), 7.5, 47, POST)
        shop.ingest("dem", shop.path("all.vrt"))
        assert set(shop.samples()[2].round()) == {500, height}
    shop.path("b.tif").unlink()
    assert "b.tif" in shop.refusal("dem", shop.path("all.vrt"))


@pytest.mark.parametrize(
    "name, options, metres_in_unit, max_rms_m",
    [
        ("n00_e006_3arc_v2.dt1", [], 1, 0),
        ("portland-ned.tif", [], 1, 0),
        ("SainteHelens.dem", [], 1, 4),
        ("meras_100m_dem_feet.tif", ["--unit", "ft"], 0.3048, 4),
    ],
)
def test_real_files_agree_with_gdals_own_reading(shop, name, options, metres_in_unit, max_rms_m):
    path = shared(f"data/formats/{name}")
    shop.ingest("dem", *options, path)
    lon, lat, height, filled = (column[::7] for column in shop.samples())
    with rasterio.open(path) as file:
        x, y = pyproj.Transformer.from_crs(4326, file.crs.to_wkt(), always_xy=True).transform(lon, lat)
        row, column = rasterio.transform.rowcol(file.transform, x[~filled], y[~filled])
        nearest = file.read(1, masked=True)[row.clip(0, file.height - 1), column.clip(0, file.width - 1)]
    assert np.sqrt(np.mean((height[~filled] - nearest * metres_in_unit) ** 2)) <= max_rms_m


@pytest.mark.parametrize("dtype", ["int16", "uint16", "float32"])
def test_what_an_alpha_band_hides_is_not_ground_at_sea_level(shop, dtype):
    heights = np.zeros((40, 40), dtype)
    heights[:, :20] = 500
    path = shop.raster("warped.tif", heights, 7, 47, POST, count=2, alpha="YES")
    with rasterio.open(path, "r+") as file:
        file.write((255 * (heights > 0)).astype(dtype), 2)
    shop.ingest("dem", path)
    assert set(shop.samples()[2].round()) == {500}


MAP_SERVICE = """<GDAL_WMS><Service name="WMS"><ServerUrl>{}</ServerUrl><Layers>a</Layers></Service><DataWindow>
<UpperLeftX>7</UpperLeftX><UpperLeftY>47</UpperLeftY><LowerRightX>8</LowerRightX><LowerRightY>46</LowerRightY>
<SizeX>120</SizeX><SizeY>120</SizeY></DataWindow><BandsCount>1</BandsCount><DataType>Int16</DataType></GDAL_WMS>"""


@pytest.mark.parametrize("prefix", ["", "/vsicurl/", None])
@pytest.mark.parametrize("name", ["inner.vrt", "outer.vrt"])
def test_a_vrt_or_a_map_service_downloads_nothing(shop, name, prefix):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"{prefix or ''}http://127.0.0.1:{server.server_port}/a.tif?key=secret"
        for vrt, source in ("inner.vrt", address), ("outer.vrt", "inner.vrt"):
            shop.path(vrt).write_text(
                f"""<VRTDataset rasterXSize="9" rasterYSize="9"><SRS>EPSG:4326</SRS>
                <GeoTransform>7, {POST}, 0, 47, 0, {-POST}</GeoTransform><VRTRasterBand dataType="Int16" band="1">
                <SimpleSource><SourceFilename relativeToVRT="1">{source}</SourceFilename></SimpleSource>
                </VRTRasterBand></VRTDataset>"""
            )
        if prefix is None:
            shop.path("inner.vrt").write_text(MAP_SERVICE.format(address))
        message = shop.refusal("dem", shop.path(name))
        server.shutdown()
    assert not requests
    assert "inner.vrt names a part on the network" in message and "secret" not in message


@pytest.mark.parametrize("name", ["N46E007.hgt", "s01w180.SRTMGL3.hgt"])
def test_an_srtm_tile_reads_as_gdal_reads_it(shop, name):
    path = shop.hgt(name, np.random.default_rng(0).integers(-32768, 9000, (1201, 1201)))
    tile, window = SrtmTile.of(InputFile(path)), ((5, 1201), (0, 300))
    with rasterio.open(path) as theirs:
        assert tile.transform.almost_equals(theirs.transform, 1e-12)
        assert (tile.nodata, tile.units, tile.dtypes) == (theirs.nodata, theirs.units, theirs.dtypes)
        assert np.array_equal(tile.read(1, window), theirs.read(1, window=window))


def test_a_zipped_tile_with_a_flipped_bit_is_refused(shop):
    heights = np.random.default_rng(0).integers(0, 9, (1201, 1201))
    with zipfile.ZipFile(path := shop.path("a.zip"), "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        archive.write(shop.hgt("N46E007.hgt", heights), "N46E007.hgt")
    assert InputFile(path, ("N46E007.hgt",)).read(10**7) == heights.astype(">i2").tobytes()
    content = bytearray(path.read_bytes())
    content[1000] ^= 1
    path.write_bytes(content)
    assert "damaged" in shop.refusal("dem", path)
