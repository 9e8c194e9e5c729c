"""What stands or lies on a sector's finished ground, sorted by the bucket that carries it."""

from dataclasses import dataclass, field

import numpy as np

from scenery_build.airports.fixtures import standalone_fixtures
from scenery_build.airports.furnish import furnish
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import Bucket, wrapped_lon
from scenery_build.model.airport import Airport
from scenery_build.model.inputs import Inputs
from scenery_build.model.layout import Furniture, HeightsAt
from scenery_build.model.mesh import Placement
from scenery_build.model.sectors import Sector
from scenery_build.scene.airfields import PlannedAirport


@dataclass(frozen=True)
class Furnishings:
    anchors: Floats
    furniture: list[tuple[Bucket, str, Furniture]] = field(default_factory=list)
    placements: list[tuple[Bucket, Placement]] = field(default_factory=list)

    def of_bucket(self, bucket: Bucket) -> tuple[Floats, list[tuple[str, Furniture]], list[Placement]]:
        """Its anchors in degrees, the furniture of each airport that it carries, and its models and signs."""
        box, anchors = bucket.box, self.anchors
        return (
            anchors[((anchors > box[:2]) & (anchors < box[2:])).all(axis=1)] if len(anchors) else anchors,
            [(ident, furniture) for carrier, ident, furniture in self.furniture if carrier == bucket],
            [placement for carrier, placement in self.placements if carrier == bucket],
        )


def furnishings(
    inputs: Inputs, sector: Sector, airports: list[PlannedAirport], unplanned: list[Airport], ground: HeightsAt
) -> Furnishings:
    """Return the paint, lights, signs and models of the sector, stood on `ground`."""
    settings = inputs.settings.airports
    loose = [
        p
        for p in standalone_fixtures(inputs.navaids(sector.box), settings, unplanned)
        if sector.holds(Bucket.at(p.lon, p.lat))
    ]
    lonlat = np.array([(wrapped_lon(placement.lon), placement.lat) for placement in loose]).reshape(-1, 2)
    placements = [
        placement._replace(height_m=placement.height_m + ground_m)
        for placement, ground_m in zip(loose, np.nan_to_num(ground(*lonlat.T)).tolist(), strict=True)
    ]
    furniture = []
    for own in airports:
        if own.reach.intersects(sector.box):
            made = furnish(own.airport, own.navaids, own.plan, ground, settings)
            placements += [placement._replace(lon=wrapped_lon(placement.lon)) for placement in made.placements]
            if sector.holds(carrier := Bucket.at(*own.plan.origin)):
                furniture.append((carrier, own.airport.ident, Furniture(made.paint, made.lights)))
    anchors = np.concatenate([lonlat, *(own.plan.anchors + np.array([own.shift_deg, 0]) for own in airports)])
    return Furnishings(anchors, furniture, [(Bucket.at(p.lon, p.lat), p) for p in placements])
