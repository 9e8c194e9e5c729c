"""The PostGIS store, as its SQL users see it."""

import re
from pathlib import Path

import numpy as np
import psycopg
import pytest
import shapely
from pyproj import Geod

from scenery_build.errors import StoreError
from scenery_build.model.features import Features, Layer
from scenery_build.model.rasters import NO_CLASS, Lattice
from scenery_build.model.sources import SourceKind
from scenery_build.store import open_store
from tests.support.stores import airport, block, put, roads, scattered_roads


@pytest.fixture
def store_address(postgis_url):
    return postgis_url


@pytest.fixture
def ask(postgis_url):
    with psycopg.connect(postgis_url, autocommit=True) as connection:
        yield lambda statement, *values: connection.execute(statement, values or None).fetchall()


def test_st_value_finds_each_sample_in_its_place(store, ask):
    ramp = np.arange(256)[:, None] * 100.0 + np.arange(256) % 100
    ramp[7, 7] = np.nan
    classes = np.nan_to_num(ramp % 250, nan=NO_CLASS)
    put(store, SourceKind.DEM, "a", blocks=[block(ramp, -256, 256), block(ramp + 0.5, 0, 256), block(9, 256, 256)])
    put(store, SourceKind.LANDCOVER, "a", blocks=[block(classes, dtype=np.uint16, lattice=Lattice(100, 200, 0.5))])

    def value(table, lon, lat):
        return ask(
            f"SELECT ST_Value(rast, spot), ST_BandPixelType(rast) FROM scenery.{table}, "
            "ST_SetSRID(ST_Point(%s, %s), 4326) AS spot WHERE ST_Intersects(ST_ConvexHull(rast), spot)",
            lon,
            lat,
        )

    for column, expected in {-253: (203, "32BF"), 3: (203.5, "32BF"), 300: (9, "32BF")}.items():
        for nudge in (-0.45, 0.45):
            assert value("dem", (column + nudge) / 1200, (258 + nudge) / 1200) == [expected]
    assert value("dem", -249 / 1200, 263 / 1200) == [(None, "32BF")]
    assert value("dem", 7 / 1200, 263 / 1200) == [(None, "32BF")]
    assert value("landcover", 3.5 / 100, 2.5 / 200) == [(203, "16BUI")]
    assert value("landcover", 7.5 / 100, 7.5 / 200) == [(None, "16BUI")]
    assert ask("SELECT ST_SameAlignment(rast) FROM scenery.dem") == [(True,)]


def test_every_geometry_and_raster_is_registered_and_has_a_gist_index(store, ask):
    indexed = {name for (name,) in ask("SELECT tablename FROM pg_indexes WHERE indexdef LIKE '%USING gist%'")}
    assert indexed == {*Layer, "airport", "navaid", "dem", "landcover"}
    assert ask("SELECT srid FROM geometry_columns WHERE f_table_name = 'road'") == [(4326,)]


def test_quad_features_has_every_layer_once_and_uses_the_index(store, ask):
    inside = Features.of([shapely.Point(-158, 21)] * len(Layer), layer=list(Layer), key="a")
    put(store, SourceKind.OSM, "a", features=inside)
    put(store, SourceKind.OSM, "b", features=Features.joined([inside, scattered_roads(3_000)]))
    assert sorted(ask("SELECT layer FROM scenery.quad_features('W160N20')")) == sorted((layer,) for layer in Layer)
    assert "idx_road_geom" in str(ask("EXPLAIN SELECT * FROM scenery.quad_features('w160n20')"))
    assert ask("SELECT Box2D(scenery.quad_box('e170s90'))::text") == [("BOX(170 -90,180 -80)",)]
    for name in ("w158n21", "e180n00", "e000n90", "'; --"):
        with pytest.raises(psycopg.errors.RaiseException, match="is not a quad name"):
            ask("SELECT scenery.quad_box(%s)", name)


def test_airports_within_a_radius_over_the_antimeridian(store, ask):
    places = [airport("FAR", 179, -16), airport("EAST", -179.8, -16.1, 0.01), airport("NORTH", 179.9, -15.6)]
    put(store, SourceKind.AIRPORTS, "a", records=[*places, airport("GONE", 179.9, -16, name="(deleted)")])
    found = ask("SELECT ident, distance_km, bearing_deg FROM scenery.airports_within(179.9, -16, 44.3)")
    assert [ident for ident, *_ in found] == ["EAST", "NORTH"]
    bearing_deg, _, distance_m = Geod(ellps="WGS84").inv(179.9, -16, -179.8, -16.1)
    assert found[0][1:] == pytest.approx((distance_m / 1000, bearing_deg))


def test_coverage_by_cell(store, ask):
    for name in "ab":
        put(store, SourceKind.OSM, name, features=roads(a=[(-157.5, 21.1), (-157.4, 21.2), (-157.3, 21.2)]))
    put(store, SourceKind.DEM, "a", blocks=[block(1, 256, -512)])
    put(store, SourceKind.AIRPORTS, "a", records=[airport("A", -157.9, 21.3)])
    columns = "cell, quad, map_vertices, dem_posts, airports, ST_XMin(geom), ST_YMax(geom)"
    assert ask(f"SELECT {columns} FROM scenery.coverage ORDER BY cell") == [
        ("e000s01", "e000s10", 0, 256**2, 0, 0, 0),
        ("w158n21", "w160n20", 3, 0, 1, -158, 22),
    ]


def test_it_is_not_made_by_looking_nor_among_foreign_tables(postgis_url):
    with pytest.raises(StoreError, match="there is no store at postgresql://postgres@"):
        open_store(postgis_url)
    with psycopg.connect(postgis_url) as connection:
        connection.execute("CREATE SCHEMA scenery CREATE TABLE mine (a integer)")
    with pytest.raises(StoreError, match="something other than a scenery store"):
        open_store(postgis_url, create=True)


def test_postgis_is_added_by_a_superuser_and_then_an_ordinary_user_can_work(postgis_server):
    with postgis_server.database(template="template0") as url:
        database = url.rpartition("/")[2]
        postgis_server.run(f"CREATE USER maker PASSWORD 'a@b/c'; GRANT CREATE ON DATABASE {database} TO maker")
        postgis_server.run("CREATE TABLE road (mine integer)", database)
        makers_url = f"postgresql://maker:a@b/c@127.0.0.1:{postgis_server.port}/{database}"
        with pytest.raises(StoreError, match=r"CREATE EXTENSION postgis_raster CASCADE.*superuser"):
            open_store(makers_url, create=True)
        postgis_server.run("CREATE EXTENSION postgis_raster CASCADE", database)
        with open_store(makers_url, create=True) as store:
            put(store, SourceKind.OSM, "a", features=scattered_roads(3))
            assert store.holdings() == [(SourceKind.OSM, "a", "road", 3)]


def test_the_manuals_queries_run(store, ask):
    put(store, SourceKind.OSM, "a", features=roads(a=[(-158, 21), (-158, 22)]))
    put(store, SourceKind.COASTLINE, "a", features=Features.of([shapely.box(0, 0, 1, 1)], layer=Layer.LAND, key="a"))
    put(store, SourceKind.AIRPORTS, "a", records=[airport("PHNL", -157.92, 21.32)])
    put(store, SourceKind.DEM, "srtm", blocks=[block(700, -740 * 256, 100 * 256)])
    manual = (Path(__file__).parents[2] / "docs/postgis.md").read_text()
    queries = re.search(r"```sql\n(.*?)```", manual, re.DOTALL)[1].split("\n\n")
    assert [ask(query)[0][:2] for query in queries] == [("Road", 111), ("PHNL", "Field"), ("e000n00",), ("srtm", 700)]
