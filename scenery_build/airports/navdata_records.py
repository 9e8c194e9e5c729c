"""Decides what the simulator is told of an airport.

FlightGear takes the first record of an identifier whole, and reads its own last. So our record is written only when
it is sure to lose nothing: FlightGear has none, or ours has been filled out with all that FlightGear's has.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from msgspec.structs import replace

from scenery_build.airports.merge_matching import SAME_AIRPORT_M, counterpart
from scenery_build.airports.runways import built_width_m
from scenery_build.geometry.courses import leg
from scenery_build.model.airport import Airport, Helipad, Runway, WaterRunway

# FlightGear's own records by identifier, with None for one that could not be read.
Stock: TypeAlias = Mapping[str, Airport | None]
Strip = TypeVar("Strip", Runway, WaterRunway)

# FlightGear's own identifiers are never longer.
LONGEST_STOCK_IDENT = 4
_SAME_PAD_M = 30.0


class Listing(NamedTuple):
    airport: Airport  # under the identifier that the simulator is to know it by
    is_written: bool  # else only its thresholds and localisers are moved


def needs_stock(airport: Airport) -> bool:
    return not airport.stock and _can_be_landed_on(airport)


def listing(airport: Airport, stock: Stock | None, forced: bool | None) -> Listing | None:
    """`stock` is None if FlightGear's data is not at hand. None where there is nothing that can safely be said."""
    if not _can_be_landed_on(airport):
        return None
    runways = (replace(runway, width_m=built_width_m(runway)) for runway in airport.runways if not runway.closed)
    ours = replace(airport, runways=tuple(runways))
    if forced is not None or airport.stock:
        return Listing(ours, forced is not False)
    if stock is None:
        is_whole = bool(airport.pavements and airport.frequencies)
        return Listing(ours, is_whole or len(airport.ident) > LONGEST_STOCK_IDENT)
    idents = airport.ident, *airport.aliases
    for theirs in filter(None, map(stock.get, idents)):
        if leg(ours, theirs).length_m <= SAME_AIRPORT_M:
            return Listing(_filled_out(ours, theirs), True)
    if airport.ident in stock and stock[airport.ident] is None:
        return Listing(ours, False)
    # An identifier that FlightGear has is another airport's.
    return next((Listing(replace(ours, ident=ident), True) for ident in idents if ident not in stock), None)


def _can_be_landed_on(airport: Airport) -> bool:
    return bool(airport.helipads or airport.water_runways or any(not runway.closed for runway in airport.runways))


def _filled_out(ours: Airport, theirs: Airport) -> Airport:
    """Our runways, which lie on our pavement, with the rest of FlightGear's record."""
    channels = {(frequency.service, frequency.khz) for frequency in theirs.frequencies}
    return replace(
        theirs,
        elevation_m=theirs.elevation_m if ours.elevation_m is None else ours.elevation_m,
        runways=(*ours.runways, *_other_strips(theirs.runways, ours.runways)),
        water_runways=(*ours.water_runways, *_other_strips(theirs.water_runways, ours.water_runways)),
        helipads=(*ours.helipads, *_other_pads(theirs.helipads, ours.helipads)),
        pavements=ours.pavements or theirs.pavements,
        tower=ours.tower or theirs.tower,
        frequencies=(*theirs.frequencies, *(f for f in ours.frequencies if (f.service, f.khz) not in channels)),
    )


def _other_strips(theirs: Sequence[Strip], ours: Sequence[Strip]) -> list[Strip]:
    """Each of ours takes the place of the one with its number, or else of the one beneath it: never of a neighbour."""
    left = list(theirs)
    for strip in ours:
        names = {end.designator for end in strip.ends}
        replaced = [other for other in theirs if names & {end.designator for end in other.ends}]
        if not replaced and (beneath := counterpart(strip, left)):
            replaced = [other for other in left if beneath[0] in other.ends]
        left = [other for other in left if other not in replaced]
    return left


def _other_pads(theirs: Sequence[Helipad], ours: Sequence[Helipad]) -> list[Helipad]:
    left = list(theirs)
    for pad in ours:
        named = [other for other in left if other.designator == pad.designator]
        if replaced := named or [other for other in left if leg(pad, other).length_m <= _SAME_PAD_M]:
            left.remove(replaced[0])
    return left
