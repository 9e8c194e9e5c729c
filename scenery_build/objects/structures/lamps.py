"""Street lamps, which are points of light that show at night."""

import math
from typing import NamedTuple

import numpy as np

from scenery_build.model.objects import BucketObjects
from scenery_build.model.roadways import LampSites
from scenery_build.model.sources import Repair
from scenery_build.objects.ground import MeshGround
from scenery_build.objects.structures.solids import lights, moved
from scenery_build.settings.structures import LampRules

# The land is read this far out from the kerb: near, and beyond a verge or a second carriageway.
_BESIDE_M = 6.0, 40.0
_UPWARD = np.array([(0.0, 0.0, 1.0)])


class LampSources(NamedTuple):
    sites: LampSites
    rules: LampRules


def build_lamps(sources: LampSources, ground: MeshGround) -> BucketObjects:
    """At each site of a road that is mapped as lit, and at each of the others that lies beside a town."""
    sites, rules, bucket = sources.sites, sources.rules, ground.bucket
    points, is_lit = np.column_stack([sites.lonlat, sites.deck_m]), sites.is_mapped.copy()
    for beside_m in _BESIDE_M:
        doubtful = np.flatnonzero(~is_lit)
        lon, lat, _ = moved(points[doubtful], sites.outward[doubtful] * beside_m).T
        is_lit[doubtful] = ground.heights_on(rules.towns, lon, lat)[1]
    points, repairs = points[is_lit], []
    if (wanted := len(points)) > rules.most_in_bucket:
        points = points[:: math.ceil(wanted / rules.most_in_bucket)] if rules.most_in_bucket else points[:0]
        detail = f"{wanted - len(points):,} street lamps were given up; raise `lamps.most_in_bucket` to keep them"
        repairs.append(Repair("object-budget", f"bucket {bucket.number}", detail))
    points[:, 2] = np.fmax(points[:, 2], ground.heights_m(points[:, 0], points[:, 1]))
    parts = lights("lamps", bucket, rules.material, moved(points, up_m=rules.height_m), _UPWARD)
    return BucketObjects(solids=parts, counts={"street lamps": len(points)}, repairs=tuple(repairs))
