"""TerraGear's recorded figures, and what we must and aim to reach.

The peer is TerraGear's `next` branch at 37ecd8a: single runs on a 2-core x86-64 machine.
"""

from benchmarks.figures import Figure

RECORDED_YARDSTICK_S = 0.30

# The keys are the audit's, with a dot before a statistic. The two that it lacks are measured here.
LABELS = {
    "cpu_s": "CPU seconds",
    "peak_mib": "Peak memory of one process, MiB",
    "triangles": "Triangles, airports included",
    "bytes": "BTG bytes",
    "load_ms": "SimGear's load time, ms",
    "dem_error_m.rms": "DEM error, RMS, m",
    "dem_error_free_ground_m.p99": "DEM error on free ground, p99, m",
    "land_use_shown.golf_course": "Golf courses shown",
    "land_use_shown.industrial": "Industry shown",
    "land_use_shown.cemetery": "Cemeteries shown",
    "land_use_shown.quarry": "Quarries shown",
    "land_use_shown.beach": "Beaches shown",
    "sharp_cover_corners_per_km": "Sharp corners of land cover, a km",
    "land_cover_agreement": "Land cover agreement",
    "main_roads_present": "Main roads present",
    "road_cross_slope.rms": "Road cross slope, RMS",
    "road_cross_slope.p99": "Road cross slope, p99",
    "lake_height_range_m.max": "Height range of a lake, max, m",
    "open_edges": "Open edges",
    "flipped_triangles": "Flipped triangles",
    "needle_triangles": "Needle triangles",
}
# Their limits are ratios to the peer, so they move with its time on this machine.
TIMES = {"cpu_s", "load_ms"}
_HIGHER_IS_BETTER = {"land_cover_agreement", "main_roads_present", *(key for key in LABELS if "shown" in key)}

# TerraGear, must, aim
_REGIONS = {
    "oahu": {
        "cpu_s": (917, 7, 4.5),
        "peak_mib": (515, 400, 256),
        "triangles": (1_572_049, 900_000, 700_000),
        "bytes": (44_100_000, 12_000_000, 9_000_000),
        "load_ms": (1768, 1768 / 9, 1768 / 12),
        "dem_error_m.rms": (3.87, 3.4, 3.0),
        "dem_error_free_ground_m.p99": (11.7, 10, 8),
        "land_use_shown.golf_course": (0, 0.85, 0.97),
        "land_use_shown.industrial": (0.17, 0.85, 0.97),
        "land_use_shown.cemetery": (0.70, 0.85, 0.97),
        "land_use_shown.quarry": (0.84, 0.85, 0.97),
        "land_use_shown.beach": (0, 0.7, 0.9),
        "sharp_cover_corners_per_km": (22, 3, 1.5),
        "land_cover_agreement": (0.933, 0.82, None),
        "main_roads_present": (0.999, 0.998, 1),
        "road_cross_slope.rms": (0.177, 0.03, 0.02),
        "road_cross_slope.p99": (0.80, 0.12, 0.06),
        "lake_height_range_m.max": (26.5, 0.01, None),
        "open_edges": (1530, 0, None),
        "flipped_triangles": (2, 0, None),
        "needle_triangles": (900, 0, None),
    },
    "sfbay": {
        "cpu_s": (25.6, 2.8, 2),
        "triangles": (406_554, 406_554, None),
        "dem_error_m.rms": (4.46, 4.46, None),
        "land_cover_agreement": (0.715, 0.715, None),
    },
    "andorra": {
        "cpu_s": (79.7, 2.3, 1.6),
        "triangles": (288_876, None, None),
        "dem_error_m.rms": (5.61, 4.5, None),
        "road_cross_slope.rms": (0.244, 0.04, None),
    },
}


def region_target(region, key):
    return Figure(LABELS[key], *_REGIONS[region].get(key, ()), higher_is_better=key in _HIGHER_IS_BETTER)


# The label, osm2city on Honolulu's bucket, must, aim, and whether higher is better.
_OBJECTS = {
    "buildings_present": ("Buildings present", 0.951, 0.97, 0.995, True),
    "buildings_floating": ("Buildings floating", 0.003, 0.002, 0, False),
    "buildings_part_buried": ("Buildings partly buried", 0.007, 0.01, 0.002, False),
    "tagged_heights_within_3_m": ("Tagged heights within 3 m", 0.55, 0.9, 0.97, True),
    "main_bridges_present": ("Main bridges present", 0.977, 0.99, 1, True),
    "bridge_end_step_m.p99": ("Step at a bridge's end, p99, m", 3.7, 0.3, 0.1, False),
    "crossings_clear_by_4_m": ("Crossings clear by 4 m", 1, 0.9, 1, True),
}
HEIGHTS_ABOVE_ZERO = Figure("Tagged heights within 3 m, less those of 0 m", higher_is_better=True)
OBJECTS_ADD = Figure("CPU seconds that objects add", must=1, aim=0.5)
OBJECT_BYTES = Figure("Bytes of objects", 10_600_000, 5_300_000, 2_500_000)
OAHU_WITH_OBJECTS = Figure("CPU seconds, terrain and objects", must=9, aim=6)
COLD = Figure("CPU seconds of the first run", must=50, aim=20)


def object_targets(with_peer):
    return {key: Figure(label, peer if with_peer else None, *rest) for key, (label, peer, *rest) in _OBJECTS.items()}


# These are for two cores, and are not scaled.
TWO_JOBS = Figure("Speed of two jobs against one", must=1.8, aim=1.95, higher_is_better=True)
JOIN_STEP = Figure("Step at the join, max, m", must=0.1, aim=0.05)
JOIN_OPEN_EDGES = Figure(LABELS["open_edges"], must=0)
QUAD_FILE = Figure("More CPU time with the quad file, %", must=12, aim=5)
ALL_LAND = Figure("Wall seconds", must=6, aim=3)
TEN_TIMES = Figure("Time against a tenth of the area", must=10)
TEN_TIMES_MEMORY = Figure("Peak memory against a tenth of the area", must=1.1)  # "the same", within a tenth
DENSEST = Figure("CPU seconds, densest", must=15, aim=8)
DENSEST_MEMORY = Figure("Peak memory of one process, densest, MiB", must=1024, aim=600)
# A bucket reads a margin of its neighbours, so a full cell costs somewhat more; it has 32 times the ponds.
CROWDED_CELL = Figure("CPU time in the full cell, against the bucket alone", must=3, aim=1.5)
CROWDED_CELL_MEMORY = Figure("Peak memory in the full cell, against the bucket alone", must=1.5, aim=1.1)
SPIKY_COAST_MEMORY = Figure("Peak memory on the spiky coast, MiB", must=1024)
LONG_RIVER = Figure("CPU time a cell over 20 cells, against 8", must=1.1)
OAHU_RERUN = Figure("Wall seconds of `build`", must=0.7, aim=0.3)
WORLD = Figure("Wall minutes", must=16, aim=8)
WORLD_MEMORY = Figure(LABELS["peak_mib"], must=1024)
WORLD_RERUN = Figure("Unchanged rerun, wall seconds", must=20, aim=5)
OSM2PGSQL = Figure("Wall time against osm2pgsql's", must=1, aim=0.5)
STORE_SIZE = Figure("Oahu's GeoPackage, MB", must=30, aim=15)
STORED_ELEVATION = Figure("Stored elevation over its bare files, worst region", must=0.6, aim=0.4)
INGEST_FILES = Figure("Many files: two jobs against one", must=1.6, aim=1.9, higher_is_better=True)
INGEST_PBF = Figure("One large PBF: two jobs against one", must=1.6, aim=1.9, higher_is_better=True)
HELP = Figure("Wall seconds", must=0.1)
OPEN_QUAD = Figure("Slowest file, ms", must=1)
HEIGHTS = Figure("Million heights a second", must=3.5, aim=8, higher_is_better=True)
