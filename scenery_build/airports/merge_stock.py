"""Combines FlightGear's own record of an airport with another source's, so that neither makes the other poorer."""

import re

from msgspec.structs import replace

from scenery_build.airports.merge_matching import designators, paired_runways
from scenery_build.geometry.courses import along_and_across_m, leg, moved
from scenery_build.model.airport import Airport, Intensity, Origin, Reil, Runway, RunwayEnd, SurfaceKind

COARSE_END_M = 60.0  # OurAirports' rounding can put an end this far out
LEAST_EXTENSION_M = 150.0  # a smaller difference between two sources is taken for one of survey
MOST_RENUMBERING = 2  # tens of degrees that the magnetic pole, or a new parallel runway, can change a number by


def update_runways(stock: Airport, newer: Airport) -> Airport:
    """Return FlightGear's airport with its runways renumbered and lengthened as a newer source has them."""
    pairs = paired_runways(stock.runways, [runway for runway in newer.runways if not runway.closed])
    for renumber in (True, False):
        runways = [
            _update_runway(runway, pairs[number], renumber=renumber) if number in pairs else runway
            for number, runway in enumerate(stock.runways)
        ]
        # A number that would then stand twice shows that the sources disagree on more than numbers.
        if len(set(designators(runways))) == len(set(designators(stock.runways))):
            break
    return replace(stock, runways=tuple(runways))


def complete_from_stock(ours: Airport, stock: Airport) -> Airport:
    """Return our airport with FlightGear's lights, pavement and fixtures, wherever our source has none."""
    if ours.is_closed or stock.is_closed:
        return ours
    pairs = paired_runways(ours.runways, stock.runways)
    # Taxiways that were drawn for other runways would lead nowhere.
    takes_pavement = bool(stock.pavements) and not ours.pavements and 2 * len(pairs) > len(stock.runways)
    takes_lights = ours.origin is Origin.OURAIRPORTS or not any(map(_is_lit, ours.runways))
    runways = list(ours.runways)
    for number, theirs in pairs.items():
        if ours.origin is not Origin.APT_DAT:
            runways[number] = _add_details(runways[number], theirs, snap=ours.origin is Origin.OURAIRPORTS)
        if takes_lights:
            runways[number] = _add_lights(runways[number], theirs)
    borrowed = ["tower", "windsocks", "beacons"] if pairs or not ours.runways else []
    borrowed += ["indicators"] if takes_lights and len(pairs) == len(stock.runways) else []
    borrowed += ["pavements", "lines", "signs", "boundaries", "stands", "taxi_routes"] if takes_pavement else []
    borrowed += ["helipads", "water_runways"] if ours.origin is not Origin.APT_DAT else []
    parts = {name: getattr(ours, name) or getattr(stock, name) for name in borrowed}
    return replace(ours, runways=tuple(runways), **parts)


def _update_runway(old: Runway, new: Runway, *, renumber: bool) -> Runway:
    renumber = renumber and all(map(_is_renumbering, designators([old]), designators([new])))
    is_longer = leg(*new.ends).length_m > leg(*old.ends).length_m + LEAST_EXTENSION_M
    ends = []
    for end, far_end, new_end in zip(old.ends, old.ends[::-1], new.ends, strict=True):
        outward_deg = leg(end, far_end).course_deg + 180
        extension_m, _ = along_and_across_m(end, outward_deg, new_end)
        if is_longer and extension_m > end.stopway_m + LEAST_EXTENSION_M:
            lon, lat = moved(end, outward_deg, extension_m)
            end = replace(end, lon=lon, lat=lat, displaced_m=new_end.displaced_m, stopway_m=0.0)
        ends.append(replace(end, designator=new_end.designator) if renumber else end)
    return replace(old, ends=(ends[0], ends[1]))


def _is_renumbering(old: str, new: str) -> bool:
    numbers = [int(match[1]) for name in (old, new) if (match := re.fullmatch(r"(\d\d)[LCR]?", name))]
    return len(numbers) == 2 and abs((numbers[0] - numbers[1] + 18) % 36 - 18) <= MOST_RENUMBERING


def _is_lit(runway: Runway) -> bool:
    return runway.edge_lights is not Intensity.NONE or any(end.approach_lights for end in runway.ends)


def _add_details(ours: Runway, theirs: Runway, *, snap: bool) -> Runway:
    def detail(end: RunwayEnd, other: RunwayEnd) -> RunwayEnd:
        end = replace(end, markings=end.markings or other.markings)
        if leg(end, other).length_m > COARSE_END_M:
            return end
        end = replace(end, stopway_m=end.stopway_m or other.stopway_m)
        return replace(end, lon=other.lon, lat=other.lat) if snap else end

    return replace(
        ours,
        ends=(detail(ours.ends[0], theirs.ends[0]), detail(ours.ends[1], theirs.ends[1])),
        width_m=ours.width_m or theirs.width_m,
        surface=theirs.surface if ours.surface is SurfaceKind.UNKNOWN else ours.surface,
        shoulder=ours.shoulder or theirs.shoulder,
        distance_signs=ours.distance_signs or theirs.distance_signs,
    )


def _add_lights(ours: Runway, theirs: Runway) -> Runway:
    def light(end: RunwayEnd, other: RunwayEnd) -> RunwayEnd:
        return replace(
            end,
            approach_lights=end.approach_lights or other.approach_lights,
            touchdown_lights=end.touchdown_lights or other.touchdown_lights,
            reil=other.reil if end.reil is Reil.NONE else end.reil,
            indicator=end.indicator or other.indicator,
        )

    return replace(
        ours,
        ends=(light(ours.ends[0], theirs.ends[0]), light(ours.ends[1], theirs.ends[1])),
        edge_lights=ours.edge_lights if theirs.edge_lights is Intensity.NONE else theirs.edge_lights,
        centre_lights=ours.centre_lights or theirs.centre_lights,
    )
