"""The vector layers and their attributes. The store makes its tables from these, and configs/osm.toml fills them."""

from enum import StrEnum
from math import nan
from typing import Self

AttributeValue = str | bytes | bool | int | float

# What a feature has when its source says nothing. That value's type is the attribute's.
EMPTY_VALUES: dict[str, AttributeValue] = {
    "name": "",
    "material": "",
    "rank": 0,  # where two features of a layer overlap, the higher shows
    "kind": "",  # such as "motorway" or "pylon": the rule's `kind`, or else the value of the tag that it matched
    "version": 0,  # of the OSM object
    "width_m": 0.0,  # of a line
    "height_m": nan,  # of a patch, above the sea; of anything else, from the ground to its top
    "off_ground": False,  # a line on a bridge or in a tunnel or culvert, which leaves the ground alone
    "bridge": False,
    "tunnel": False,
    "osm_layer": 0,  # where two lines cross, the higher passes over
    "lit": "",  # as tagged, so that "no" differs from not known
    "lanes": 0,
    "oneway": False,
    "covered": False,  # under the ground or a roof, or in a culvert
    "water_kind": "",  # such as "reservoir", "lagoon" or "canal"
    "intermittent": False,
    "salt": False,
    "tidal": False,
    "lock": False,
    "basin": "",  # such as "detention"
    "underground": False,  # a building that is not seen from outside
    "min_height_m": nan,  # from the ground to the underside
    "levels": nan,
    "min_level": nan,
    "use": "",  # such as "terminal" or "place_of_worship"
    "wall_material": "",
    "colour": "",
    "roof_shape": "",
    "roof_orientation": "",
    "roof_height_m": nan,
    "roof_levels": nan,
    "roof_material": "",
    "roof_colour": "",
    "icao": "",
    "ref": "",  # such as a gate's number
    "smooth": False,  # a patch that smooths the ground over
    "slope_pct": 0.0,  # of a patch
    "uphill_deg": 0.0,  # the bearing in which it rises
    "content": b"",  # of a file
    "above_sea": False,  # a model's height counts from the sea, and not from the ground
    "angles": "",  # the end of a model's STG line: its heading, and perhaps pitch, roll and radius
}

_MAPPED = "name kind version"
_DRAWN = f"{_MAPPED} material rank"
_LINE = f"{_DRAWN} width_m off_ground bridge tunnel osm_layer"
_WATER = "water_kind covered intermittent salt tidal lock"
_BUILDING = (
    f"{_MAPPED} underground osm_layer height_m min_height_m levels min_level use wall_material colour "
    "roof_shape roof_orientation roof_height_m roof_levels roof_material roof_colour"
)


class Layer(StrEnum):
    """Each has its table's name and its attributes. Lines are whole, and polygons whole and valid."""

    attributes: tuple[str, ...]

    def __new__(cls, table: str, attributes: str = "") -> Self:
        layer = str.__new__(cls, table)
        layer._value_, layer.attributes = table, tuple(attributes.split())
        return layer

    # Lines
    ROAD = "road", f"{_LINE} lit lanes oneway"
    RAILWAY = "railway", _LINE
    WATERWAY = "waterway", f"{_LINE} {_WATER}"  # drawn downstream
    TAXIWAY = "taxiway", _LINE
    TAXILANE = "taxilane", _LINE
    CABLE = "cable", _MAPPED  # power lines and cableways

    # Polygons
    LAND = "land", ""  # each within one whole degree; they may overlap
    LAKE = "lake", f"{_DRAWN} {_WATER} basin"
    RIVER = "river", f"{_DRAWN} {_WATER} basin"  # flowing water drawn as an area
    LANDUSE = "landuse", f"{_DRAWN} covered"
    COVER = "cover", "name material rank kind"  # a maker's own land cover; the kind is its class, if a legend gave it
    PATCH = "patch", "name material rank height_m smooth slope_pct uphill_deg"
    AERODROME = "aerodrome", f"{_MAPPED} icao"
    APRON = "apron", f"{_DRAWN} covered"
    TAXIWAY_AREA = "taxiway_area", f"{_DRAWN} covered"
    BUILDING = "building", _BUILDING
    BUILDING_PART = "building_part", _BUILDING

    # Points, lines or polygons, as they were mapped
    BARRIER = "barrier", f"{_MAPPED} width_m height_m"  # dams, weirs, lock gates and waterfalls
    BREAKWATER = "breakwater", f"{_DRAWN} width_m"  # and groynes
    PIER = "pier", f"{_DRAWN} width_m"
    CLIFF = "cliff", f"{_DRAWN} width_m"  # a line has the drop on its right
    OBSTACLE = "obstacle", f"{_MAPPED} height_m"
    STAND = "stand", f"{_MAPPED} ref"  # gates and parking positions; a line ends at the nose wheel

    # Placed models
    MODEL = "model", "kind name height_m above_sea angles"  # a point for each STG line: its verb and path
    MODEL_FILE = "model_file", "name content"  # by path from the scenery's root, in a bucket that needs it
    MODEL_OUTLINE = "model_outline", "name"  # where buildings give way to one

    # From the scenery that ours is laid over
    JOIN = "rim_join", "content"  # a side of our rim, with their vertices along it
    OVERHANG = "overhang", "name rank content"  # an airport of theirs across the rim, and its BTG
    AIRPORT_FILE = "airport_file", "name kind content"  # such as an airport's groundnet
