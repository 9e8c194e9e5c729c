"""Land cover and land use, which lie under everything else."""

from scenery_build.model.scene import Appearance, Label
from scenery_build.scene.canvas import Canvas
from scenery_build.simplify.outlines import Outlines


def draw_land(canvas: Canvas, drawn: Outlines) -> None:
    uses = [Label(Appearance(material), is_cover=True) for _, material in drawn.landuse_classes]
    canvas.add(uses, drawn.landuse, drawn.landuse_class, draped=True)
    for cover in reversed(drawn.covers):
        labels = [Label(Appearance(material), is_cover=True) for material in cover.materials]
        canvas.add(labels, cover.segments, cover.sides[:, 0], cover.sides[:, 1], draped=True)
