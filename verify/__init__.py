"""The engine: state a claim, and get a verdict that a small kernel has re-checked.

The public names are listed in `__init__.pyi` and load on first use.
"""

from importlib import import_module

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in __all__:  # NumPy must be mended before any term can get into one of its arrays.
        import_module(f"{__name__}.matrices")
    return _load(name)
