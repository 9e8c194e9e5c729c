"""Bridges, jetties, obstacles, cables and street lamps."""
