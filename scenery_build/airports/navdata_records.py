"""Decides what the simulator is told of an airport.

FlightGear takes the first record of an identifier whole, and reads its own last. So our record is written only when
it is sure to lose nothing: FlightGear has none, or ours has been filled out with all that FlightGear's has.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from scenery_build.airports.merge_matching import designators, paired_runways
from scenery_build.airports.runways import built_width_m
from scenery_build.geometry.courses import leg
from scenery_build.model.air_entries import MergedAirport
from scenery_build.model.airport import Airport, Helipad, Runway, WaterRunway

AnyRunway = TypeVar("AnyRunway", Runway, WaterRunway)

LONGEST_STOCK_IDENT = 4  # FlightGear's own identifiers are never longer
# FlightGear 2024.1 rejects any other frequency with an alert, even an ATIS that is sent on a VOR's.
RECORD_KHZ = range(118_000, 137_000)
_SAME_PAD_M = 30.0


class SimulatorRecord(NamedTuple):
    airport: Airport  # under the identifier and runway numbers that the simulator is to know it by
    is_written: bool  # else only its thresholds and localisers are moved
    renumbered: dict[str, str] = {}  # noqa: RUF012 - the numbers here, by those in FlightGear's own record
    keeps_old_numbers: bool = False  # since new ones could cost an ILS that we cannot write anew


def simulator_record(merged: MergedAirport, forced: bool | None, has_navaids: bool) -> SimulatorRecord | None:
    """Return an airport's record; None where nothing can safely be said.

    `forced` is the project's choice of whether to write ours as it is. `has_navaids`: the store has some that name it.
    """
    ours, theirs = merged.airport, merged.stock
    runways = [replace(runway, width_m=built_width_m(runway)) for runway in ours.runways if not runway.closed]
    if ours.is_closed or not (runways or ours.helipads or ours.water_runways):
        return None
    ours = replace(ours, runways=tuple(runways))
    if forced is not None:
        record = SimulatorRecord(ours, forced)
    elif theirs:
        can_renumber = merged.stock_has_ils is False or (bool(merged.stock_has_ils) and has_navaids)
        record = _replace_stock_record(ours, theirs, is_edited=merged.is_edited, can_renumber=can_renumber)
    elif merged.free_idents is None:
        is_whole = bool(ours.pavements and ours.frequencies)
        record = SimulatorRecord(ours, is_whole or len(ours.ident) > LONGEST_STOCK_IDENT)
    elif merged.free_idents:
        record = SimulatorRecord(replace(ours, ident=merged.free_idents[0]), is_written=True)
    else:
        return None  # FlightGear has its identifiers for other airports
    frequencies = tuple(frequency for frequency in record.airport.frequencies if frequency.khz in RECORD_KHZ)
    return record._replace(airport=replace(record.airport, frequencies=frequencies))


def _replace_stock_record(ours: Airport, theirs: Airport, *, is_edited: bool, can_renumber: bool) -> SimulatorRecord:
    """Return our runways, which lie on our pavement, with the rest of FlightGear's record."""
    pairs = paired_runways(ours.runways, theirs.runways)
    built = [ours.runways[number] for number in pairs]
    renumbered = dict(zip(designators(pairs.values()), designators(built), strict=True))
    keeps_old_numbers = not can_renumber and any(old != new for old, new in renumbered.items())
    if keeps_old_numbers:
        ours, renumbered = replace(ours, runways=_with_old_numbers(ours.runways, pairs)), {}
    unpaired = [runway for runway in theirs.runways if not any(runway.ends[0] in pair.ends for pair in pairs.values())]
    channels = {(frequency.service, frequency.khz) for frequency in ours.frequencies}
    airport = replace(
        ours,
        ident=theirs.ident,
        tower=ours.tower or theirs.tower,
        frequencies=(*ours.frequencies, *(f for f in theirs.frequencies if (f.service, f.khz) not in channels)),
    )
    if not is_edited:
        airport = replace(
            airport,
            runways=(*ours.runways, *_other_runways(unpaired, ours.runways)),
            water_runways=(*ours.water_runways, *_other_runways(theirs.water_runways, ours.water_runways)),
            helipads=(*ours.helipads, *_other_pads(theirs.helipads, ours.helipads)),
        )
    return SimulatorRecord(airport, True, renumbered, keeps_old_numbers)


def _with_old_numbers(runways: Sequence[Runway], pairs: dict[int, Runway]) -> tuple[Runway, ...]:
    """A new runway that has taken an old one's number is left out."""
    kept = []
    for number, runway in enumerate(runways):
        if old := pairs.get(number):
            first, second = (replace(runway.ends[at], designator=old.ends[at].designator) for at in (0, 1))
            kept.append(replace(runway, ends=(first, second)))
        elif set(designators([runway])).isdisjoint(designators(pairs.values())):
            kept.append(runway)
    return tuple(kept)


def _other_runways(theirs: Sequence[AnyRunway], ours: Sequence[AnyRunway]) -> list[AnyRunway]:
    """Return those of theirs whose numbers we have not used."""
    return [runway for runway in theirs if set(designators([runway])).isdisjoint(designators(ours))]


def _other_pads(theirs: Sequence[Helipad], ours: Sequence[Helipad]) -> list[Helipad]:
    left = list(theirs)
    for pad in ours:
        named = [other for other in left if other.designator == pad.designator]
        if replaced := named or [other for other in left if leg(pad, other).length_m <= _SAME_PAD_M]:
            left.remove(replaced[0])
    return left
