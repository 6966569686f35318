"""A summary of evidence, with the comparison that fails set as mathematics."""

import re
from collections.abc import Iterator, Mapping

from powerproof.verify.report import notation
from powerproof.verify.report.prose import Span, Spans
from powerproof.verify.report.records import Record
from powerproof.verify.report.sides import values_in_words

_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)(?:/(\d+)|e\+?(-?\d+))?")
_POINT = re.compile(r"Fails at [^:]*?(?=, where [^:]*$|$)")


def typeset(entry: Record, claim: Record) -> Spans:
    """The summary of a claim, one of its parts or a planted fault, in the claim's `symbols`."""
    summary = entry["summary"]
    for leaf in leaves(entry):
        if not (found := leaf.get("comparison")):
            continue
        before, quoted, after = summary.partition(f"“{found['text']}”, {values_in_words(found)}")
        if not quoted:
            continue
        if entry.get("witness") and before.endswith(": in "):  # The witness is shown beside it.
            before = _POINT.sub("Fails at the witness", before.removesuffix(": in ")) + ": in "
        names = [*(leaf.get("witness") or ()), *leaf.get("values", ())]
        relation = Span("math", _renamed(found["latex"], names, claim["symbols"]))
        return Spans([Span("text", before), relation, *_values(found), Span("text", after)])
    return Spans([Span("text", summary)])


def leaves(entry: Record) -> Iterator[Record]:
    inner = entry.get("parts") or entry.get("conditions")
    if not inner:
        yield entry
    for part in inner or ():
        yield from leaves(part)


def number(value: str) -> Span:
    """A value as `notation.decimals` or `notation.exactly` writes it."""
    if not (parts := _NUMBER.fullmatch(value)):
        return Span("text", value)
    digits, denominator, exponent = parts.groups()
    if exponent:
        return Span("math", rf"{digits} \times 10^{{{exponent}}}")
    return Span("math", f"{digits}/{denominator}" if denominator else digits)


def symbol(name: str, symbols: Mapping[str, str]) -> str:
    """A variable, or an entry of an array, in LaTeX."""
    stem, _, index = name.removesuffix("]").partition("[")
    if name in symbols:
        return symbols[name]
    return f"{{{symbols[stem]}}}_{{{index}}}" if stem in symbols else notation.name_latex(name)


def _values(comparison: Record) -> list[Span]:
    left, right, difference = (number(comparison[key]) for key in ("left", "right", "difference"))
    if comparison["difference"] == "0":
        return [Span("text", ", both sides are "), left]
    return [
        *(Span("text", ", the left side is "), left),
        *(Span("text", " and the right side is "), right),
        *(Span("text", ", a difference of "), difference),
    ]


def _renamed(latex: str, names: list[str], symbols: Mapping[str, str]) -> str:
    """Commands and words are matched too, so that no letter inside them passes for a name."""
    if not symbols:
        return latex
    new = {notation.name_latex(name): f"{{{symbol(name, symbols)}}}" for name in [*names, *symbols]}
    known = map(re.escape, sorted(new, key=len, reverse=True))
    tokens = "|".join([*known, r"\\(?:text|operatorname)\{[^}]*\}", r"\\[a-zA-Z]+"])
    return re.sub(tokens, lambda found: new.get(found[0], found[0]), latex)
