"""The faces that are traced from outlines are those that GEOS finds."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from scenery_build.mesh.faces import outline_graph, trace_faces
from scenery_build.mesh.snap import snap_round

SIZE = 60
RING = np.array([(0, 0), (SIZE, 0), (SIZE, SIZE), (0, SIZE)], float)
inner = st.integers(1, SIZE - 1)
strokes = st.lists(st.tuples(inner, inner, inner, inner), max_size=5)
# Small squares make islands, and squares about one centre make islands within islands.
squares = st.lists(st.tuples(st.sampled_from([20, 30, 40]), st.sampled_from([20, 21, 40]), st.integers(1, 18)))


@settings(max_examples=150)
@given(strokes, squares)
def test_faces_have_the_areas_and_borders_that_polygonize_gives(strokes, squares):
    for x, y, half in squares:
        corners = shapely.get_coordinates(shapely.box(x - half, y - half, x + half, y + half))
        strokes += np.hstack([corners[:-1], corners[1:]]).tolist()
    segments, _ = snap_round(np.array(strokes, float).reshape(-1, 4), SIZE)
    faces, area = trace_faces(outline_graph(RING, segments))

    lines = [shapely.LinearRing(RING), *shapely.linestrings(segments.reshape(-1, 2, 2))]
    expected = shapely.get_parts(shapely.polygonize([shapely.union_all(lines)]))
    face = np.repeat(np.arange(len(area)), np.diff(faces.offsets))
    length = np.append(np.hypot(*(segments[:, 2:] - segments[:, :2]).T), SIZE)[faces.first_link >> 1]
    border = np.bincount(face, length * (faces.across != face))
    found, wanted = (
        sorted(zip(areas, np.round(borders, 6), strict=True))
        for areas, borders in ((area, border), (shapely.area(expected), shapely.length(expected)))
    )
    assert np.array(found) == pytest.approx(np.array(wanted))
