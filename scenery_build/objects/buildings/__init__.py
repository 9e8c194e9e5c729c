"""Mapped buildings, from their outlines and tags to building lists and meshes."""
