"""Tiling, geodesy and array kernels that several stages share. Nothing here reads a file."""
