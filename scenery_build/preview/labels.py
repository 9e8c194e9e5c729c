"""FlightGear's material names in plain words."""

import re

# The first pattern that matches a whole name gives its words.
_WORDS = {
    r"Structure_(Road|Freeway|Railroad)": r"\1 bridges",
    r"Structure_.*": "structures",
    r"pa_.*": "airport asphalt",
    r"pc_.*": "airport concrete",
    r"dirt_rwy.*": "dirt runway",
    r"grass_rwy": "grass runway",
    r"lakebed_taxiway": "lake bed runway",
    r"lf_.*(white|red|blue|green|orange)(_border)?": r"\1 lines",
    r"lf_.*": "yellow lines",
    r"RWY_(WHITE|YELLOW|RED|GREEN|BLUE)_.*": r"\1 lights",
    r"RWY_VASI_LIGHTS": "approach slope lights",
    r"RWY_(REIL|SEQUENCED|ODALS|GUARD)_LIGHTS": "flashing lights",
    r"Airport(Keep)?": "airport grass",
    r"Irr(Crop.*)": r"irrigated \1",
    r"SubUrban": "suburb",
    r"Default|Landmass|SomeSort|Unknown": "unclassified land",
}


def material_label(*materials: str) -> str:
    """Such as "Evergreen forest"; for several, such as "Canal, stream", in their order and each word once."""
    label = ", ".join(dict.fromkeys(map(_words, materials)))
    return label[:1].upper() + label[1:]


def _words(material: str) -> str:
    for pattern, words in _WORDS.items():
        if match := re.fullmatch(pattern, material):
            material = match.expand(words)
            break
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", material.removesuffix("Cover")).lower()
