"""The real regions that are measured, as project files over the shared data."""

import json
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Region:
    bounds: tuple
    sources: dict  # paths from the data folder, by kind
    preset: str = "normal"
    legend: str = "nlcd"
    terragear_options: tuple = field(default=())

    def paths(self, data, kind):
        return [str(data / path) for path in self.sources.get(kind, ())]

    def project(self, data, folder):
        lines = [f"inland = {json.dumps('coastline' not in self.sources)}"]
        lines += ["[area]", f"bounds = {list(self.bounds)}", "[quality]", f'preset = "{self.preset}"']
        for kind in self.sources:
            lines += ["[[source]]", f'kind = "{kind}"', f"paths = {json.dumps(self.paths(data, kind))}"]
            lines += [f'legend = "{self.legend}"'] * (kind == "landcover")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "scenery.toml").write_text("\n".join(lines) + "\n")
        return folder / "scenery.toml"

    def audit_options(self, data):
        flags = {"dem": "--dem", "landcover": "--landcover", "osm": "--roads"}
        return [
            word for kind, flag in flags.items() if kind in self.sources for word in (flag, *self.paths(data, kind))
        ]


_SF_BAY = {"dem": ["sfbay/N37W123.hgt"], "coastline": ["sfbay/land/land_polygons.shp"], "landcover": ["sfbay/nlcd.tif"]}
_FIT = "--terrafit=-x 10000 -e 10"
REGIONS = {
    "oahu": Region(
        (-158.375, 21.125, -157.5, 21.75),
        {
            "dem": ["oahu/N21W158.hgt.zip", "oahu/N21W159.hgt.zip"],
            "coastline": ["oahu/land/land_polygons.shp"],
            "landcover": ["oahu/nlcd.tif"],
            "osm": ["oahu/oahu.osm.pbf"],
            "airports": ["oahu/apt.dat"],
        },
        terragear_options=("--sieve", "8", _FIT),
    ),
    "sfbay": Region((-123, 37, -122, 38), _SF_BAY, "draft", terragear_options=("--lc-res", "3", "--sieve", "8", _FIT)),
    "andorra": Region(
        (1.25, 42.25, 1.75, 42.75),
        {"dem": ["andorra/N42E001.hgt.zip"], "osm": ["andorra/andorra.osm.pbf"], "airports": ["andorra/apt.dat"]},
        terragear_options=(_FIT,),
    ),
    "liechtenstein": Region(
        (9.47, 47.04, 9.64, 47.28),
        {"dem": ["liechtenstein/N47E009.SRTMGL3.hgt.zip"], "osm": ["liechtenstein/liechtenstein-2026.osm.pbf"]},
    ),
    "sfbay-full": Region(
        (-123, 37, -122, 38),
        _SF_BAY
        | {
            "dem": ["sfbay/N37W123.hgt", "sfbay/sf-elevation.tif"],
            "osm": [
                f"sfbay/{name}"
                for name in ("West-Oakland.osm.bz2", "felton.osm.pbf", "oakland.osm.pbf", "stanford.osm.pbf")
            ],
            "airports": ["sfbay/apt.dat"],
        },
    ),
    "capecod": Region(
        (-70.5, 41.625, -70.25, 41.75),
        {
            "dem": ["capecod/N41W071.hgt.zip"],
            "coastline": ["world/ne_10m_land.zip"],
            "airports": ["airports/dafif-0506"],
        },
    ),
    # The fine DEM covers only the city's centre.
    "portland": Region(
        (-122.75, 45.375, -122.5, 45.625),
        {"dem": ["formats/portland-ned.tif", "world/etopo5.tif"], "osm": ["formats/portland-central.osm.pbf"]},
    ),
    "world": Region(
        (-180, -90, 180, 90),
        {"dem": ["world/etopo5.tif"], "coastline": ["world/ne_10m_land.zip"], "landcover": ["world/modis-igbp.tif"]},
        "draft",
        "igbp",
    ),
}
