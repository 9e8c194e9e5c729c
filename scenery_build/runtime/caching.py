"""A cache that lasts no longer than its owner."""

import weakref
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Result = TypeVar("Result")


def cache_method(method: Callable[..., Result], size: int) -> Callable[..., Result]:
    """Returns a bound method that keeps its latest results, for its own object to hold.

    A plain `lru_cache` would make a cycle, and keep the object and the results until the collector ran.
    """
    weak = weakref.WeakMethod(method)

    def call(*arguments: Any) -> Result:
        return cast(Callable[..., Result], weak())(*arguments)

    return lru_cache(size)(call)
