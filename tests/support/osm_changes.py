"""Made-up extracts and change files."""

import gzip

import osmium

BEFORE = """n1 v1 x7 y46
n2 v1 x7.01 y46
n3 v1 x7.01 y46.01
w1 v1 Thighway=primary Nn1,n2
w2 v1 Thighway=primary Nn2,n3
"""
_ROAD = '<nd ref="1"/><nd ref="3"/><tag k="highway" v="motorway"/>'
# Node 2 moves, way 2 goes, and way 3 comes.
CHANGES = [
    gzip.compress(f'<osmChange version="0.6">{change}</osmChange>'.encode())
    for change in (
        '<modify><node id="2" version="2" lon="7.02" lat="46"/></modify>',
        '<delete><way id="2" version="2"/></delete><modify><node id="2" version="3" lon="7.03" lat="46"/></modify>',
        f'<create><way id="3" version="1">{_ROAD}</way></create>',
    )
]
ROADS_AFTER = {"way/1": [(7, 46), (7.03, 46)], "way/3": [(7, 46), (7.01, 46.01)]}


def write_pbf(path, opl, **header_options):
    header = osmium.io.Header()
    for key, value in header_options.items():
        header.set(key, str(value))
    with osmium.SimpleWriter(path, header=header, overwrite=True) as writer:
        osmium.apply(osmium.io.Reader(osmium.io.FileBuffer(opl.encode(), "opl")), writer)
    return path


def roads_of(shop):
    roads = shop.features("road")
    return {key: list(line.coords) for key, line in zip(roads.key, roads.geometry, strict=True)}
