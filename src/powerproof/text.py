"""Users' text, made safe for a terminal, a page or a file."""

import re

# Control characters drive a terminal, UTF-8 or XML cannot hold the next ones, and the last ones
# reorder the text around them.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]"
)


def printable(text: str, *, keep: str = "\n\t") -> str:
    """Spell out such characters as Python does, apart from those in `keep`."""
    return _UNPRINTABLE.sub(lambda hit: hit[0] if hit[0] in keep else ascii(hit[0])[1:-1], text)
