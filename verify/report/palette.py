"""One colour, marker and dash for each label, in all of a report's figures."""

from itertools import count
from typing import Any


def assigned(plots: list[dict[str, Any]]) -> dict[str, int]:
    """A place in the palette for each label, which no other label in its figures has.

    What stands before a comma names the method: "SL, few labels" takes the place of "SL" if it can.
    """
    figures = [[str(series["label"]) for series in plot["series"]] for plot in plots]
    labels = list(dict.fromkeys(label for figure in figures for label in figure))
    places: dict[str, int] = {}

    def taken(*among: str) -> set[int]:
        beside = (other for figure in figures if set(among) & set(figure) for other in figure)
        return {places[other] for other in beside if other in places and other not in among}

    for label in labels:
        kin = [other for other in labels if _method(other) == _method(label)]
        alike = sorted(kin, key=lambda other: -len(_words(other) & _words(label)))
        inherited = [places[k] for k in alike if k in places and places[k] not in taken(label)]
        avoided = taken(label) | taken(*kin)
        places[label] = next(iter(inherited), next(n for n in count() if n not in avoided))
    return places


def _method(label: str) -> str:
    return label.partition(",")[0]


def _words(label: str) -> set[str]:
    return set(label.replace("-", " ").replace(",", " ").split())
