"""World Scenery 3.0: a tree of height and land class grids for each degree, in OpenSceneGraph binary files."""
