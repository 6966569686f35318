"""Solvers: the certified optimum of each objective, WMMSE and simple baselines.

Each takes one (K, K) matrix or a batch (N, K, K), with `noise`, `p_max` and `weights` broadcast
against (N, K). The public names are listed in `__init__.pyi` and load on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
