"""The objects under test: channels, rates, solvers and learners.

`gains[..., k, j]` is the power gain from transmitter j to receiver k. Rates are in bit/s/Hz.
The public names are listed in `__init__.pyi` and load on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
