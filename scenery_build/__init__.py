"""An offline scenery compiler for FlightGear, and a reader for the quad files that it writes."""

from typing import TYPE_CHECKING

__version__ = "0.2.0"
__all__ = ["Scenery", "Tile", "open_quad", "open_scenery"]

if TYPE_CHECKING:
    from scenery_build.query import Scenery, Tile, open_quad, open_scenery
else:
    # NumPy is imported only when one of these is used, so that the command line starts at once.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from scenery_build import query

        return getattr(query, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
