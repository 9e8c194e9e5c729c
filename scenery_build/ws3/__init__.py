"""Turns a finished mesh into the grids of World Scenery 3.0."""
