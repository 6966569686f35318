"""Where results are kept between runs. Any of it may be deleted at any time."""

import os
from pathlib import Path

import platformdirs

VARIABLE = "POWERPROOF_CACHE"


def cache_root() -> Path:
    return Path(os.environ.get(VARIABLE) or platformdirs.user_cache_dir("powerproof"))
