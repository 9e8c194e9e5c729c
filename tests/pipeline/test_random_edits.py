"""Whatever is done to the sources, the settings and the area, the folder ends as a clean build would make it."""

import numpy as np
import pytest

from tests.support.regions import contents

QUALITIES = [("--max-error", 4), ("--quality", "draft")]
CORNERS = [(10.01, 40.01, 10.02, 40.02), (9.98, 39.98, 9.99, 39.99)]


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_end_in_the_bytes_of_a_clean_build(make_island, during_run, seed):
    random, island = np.random.default_rng(seed), make_island().ingest_all()
    island.tile()
    edits = [*list(island.state)[seed::3], *["quality", "rename", "replace", "quality in a corner"][seed::3]]
    quality = ()
    for step, part in enumerate(random.permutation(edits).tolist()):
        before, amount, bounds = contents(island.out, ignoring=["Build"]), int(random.integers(1, 6)), None
        if part.startswith("quality"):
            quality = QUALITIES[quality == QUALITIES[0]]
            bounds = CORNERS[amount % 2] if part.endswith("corner") else None
        elif part == "rename":
            island.rename_dem(f"renamed{step}.tif")
        elif part == "replace":
            island.edit("lake", amount + 6)
            during_run(lambda amount=amount: island.edit("dem", amount + 6))
        else:
            island.edit(part, amount)
        formats = [(), ("--format", "btg"), ("--format", "quad")][random.integers(3)]
        island.tile(*quality, *formats, bounds=bounds)

        clean = make_island(f"clean{step}")
        clean.state, clean.dem_name = dict(island.state), island.dem_name
        clean.ingest_all().tile(*quality)
        assert contents(island.out) == contents(clean.out), part
        assert (contents(island.out, ignoring=["Build"]) == before) == (part == "rename"), part
