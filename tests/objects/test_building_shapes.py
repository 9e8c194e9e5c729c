"""Whatever its outline, a building's faces close it, and its boxes keep to it."""

import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from scenery_build.geometry.arrays import next_in_ring
from scenery_build.objects.buildings.boxes import fit_boxes
from scenery_build.objects.buildings.designs import Designs
from scenery_build.objects.buildings.plans import plans_of
from scenery_build.objects.buildings.seating import Seats
from scenery_build.objects.buildings.shells import shell_faces
from scenery_build.settings.buildings import building_table
from scenery_build.settings.objects import ObjectSettings


@st.composite
def outlines(draw):
    """Squares of a grid that hang together, so with wings and courtyards; turned, and in degrees."""
    squares = draw(st.sets(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1))
    pieces = shapely.get_parts(shapely.union_all([shapely.box(x, y, x + 1, y + 1) for x, y in squares]))
    shape = shapely.affinity.scale(
        max(pieces, key=shapely.area).simplify(0), draw(st.floats(4, 9)), draw(st.floats(4, 9))
    )
    shape, lat = shapely.affinity.rotate(shape, draw(st.floats(0, 360))), draw(st.floats(-80, 80))
    scale = 111_320 * np.array([np.cos(np.radians(lat)), 1])
    return np.array([shapely.transform(shape, lambda points: points / scale + (7, lat))])


@given(outlines(), st.integers(0, 3), st.booleans(), st.floats(3, 150))
def test_the_faces_of_a_raised_block_enclose_it(outline, shape, across, wall_m):
    plans, roof_m = plans_of(outline, np.array([across])), 12.0 * (shape > 0)
    designs = Designs(*(np.array([value]) for value in (5.0, 5 + wall_m, roof_m, shape, 0, 3.0, 0, False)))
    faces = shell_faces(outline, plans, designs, Seats(*np.zeros((3, 1))), building_table(ObjectSettings()))
    face = np.arange(len(faces.sizes)).repeat(faces.sizes)
    areas_m2 = np.zeros((len(faces.sizes), 3))
    np.add.at(areas_m2, face, np.cross(faces.points_m, faces.points_m[next_in_ring(face)]) / 2)
    # Gables under 20 cm are not drawn.
    assert areas_m2.sum(axis=0) == approx([0, 0, 0], abs=0.2 * 4 * plans.half_m.sum())
    assert areas_m2[:, 2].clip(0).sum() == approx(plans.area_m2[0], rel=1e-3)
    volume_m3 = (areas_m2 * faces.points_m[np.cumsum(faces.sizes) - 1]).sum() / 3
    assert wall_m - 0.3 < volume_m3 / plans.area_m2[0] < wall_m + roof_m + 0.3
    assert faces.points_m[:, 2].max() <= 5 + wall_m + roof_m + 1e-6


@given(outlines())
def test_boxes_that_pass_for_an_outline_lie_on_it(outline):
    plans = plans_of(outline, np.array([False]))
    boxes, (is_fitted,) = fit_boxes(outline, plans)
    drawn = shapely.union_all(shapely.box(*(boxes.centre_m - boxes.half_m).T, *(boxes.centre_m + boxes.half_m).T))
    plan = shapely.transform(outline[0], lambda lonlat: plans.metres(lonlat, np.zeros(len(lonlat), int)))
    assert drawn.area == approx(plan.area, rel=0.1) and 1 <= len(boxes.block) <= 3
    assert not is_fitted or drawn.intersection(plan).area > 0.85 * plan.area
    if len(plan.exterior.coords) <= 7 and not plan.interiors and plan.area < 700:
        assert is_fitted, "a rectangle or an L always fits"
