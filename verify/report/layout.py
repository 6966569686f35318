"""A layered drawing of a graph (Sugiyama's method), with arrows running from left to right.

Each connected piece is drawn by itself, and the pieces are packed into a grid.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from powerproof.verify.report.graph import ClaimNode, Edge, Graph

_ROW, _LANE, _GUTTER = 40, 10, 32
_PAGE_WIDTH = 1016
"""Of A4 on its side, within the margins."""
_LEAST_SCALE = 0.85
"""At which the labels print at 7 pt."""
_CHARACTER, _LONGEST_LINE = 6.7, 24
_SWEEPS = 4


class Box(NamedTuple):
    node: ClaimNode
    lines: list[str]
    x: float
    y: float
    """Of the middle of its left side."""


class Arrow(NamedTuple):
    path: str
    repair: bool


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    box_width: int
    boxes: list[Box]
    arrows: list[Arrow]
    box_height: int = 32

    @property
    def printable(self) -> bool:
        return self.width * _LEAST_SCALE <= _PAGE_WIDTH


def laid_out(graph: Graph) -> Drawing:
    labels = [_lines(node.label) for node in graph.nodes]
    box_width = round(_CHARACTER * max(len(line) for lines in labels for line in lines)) + 26
    pitch = box_width + _GUTTER
    column = _columns(graph)
    routes = [_route(edge, column) for edge in graph.edges]
    height: dict[int, float] = {}
    pieces = _pieces(len(column), routes)
    # How far down each column of the page is taken.
    floor = [0.0] * max(max(column) + 1, (_PAGE_WIDTH + _GUTTER) // pitch)
    for piece in sorted(pieces, key=len, reverse=True):
        heights = _heights(piece, column, routes, len(graph.nodes))
        span = max(column[vertex] for vertex in piece) + 1
        top, left = min((max(floor[i : i + span]), i) for i in range(len(floor) - span + 1))
        floor[left : left + span] = [top + max(heights.values()) + _ROW] * span
        for vertex in piece:
            column[vertex] += left
            height[vertex] = round(top + heights[vertex] + _ROW / 2)

    def path(route: list[int]) -> str:
        steps = [f"M{column[route[0]] * pitch + box_width + 2} {height[route[0]]}"]
        for before, after in pairwise(route):
            x = column[after] * pitch + 2
            bend = x - _GUTTER // 2
            steps.append(f"C{bend} {height[before]} {bend} {height[after]} {x - 6} {height[after]}")
            steps.append(f"h{6 if after == route[-1] else box_width + 6}")
        return "".join(steps)

    return Drawing(
        (max(column) + 1) * pitch - _GUTTER + 4,
        round(max(floor)),
        box_width,
        [Box(n, labels[i], column[i] * pitch + 2, height[i]) for i, n in enumerate(graph.nodes)],
        [Arrow(path(route), edge.repair) for route, edge in zip(routes, graph.edges, strict=True)],
    )


def _lines(label: str) -> list[str]:
    """Two lines if it is long, broken after the underscore that is nearest to its middle."""
    breaks = [place + 1 for place, letter in enumerate(label[:-1]) if letter == "_"]
    at = min(breaks, key=lambda place: abs(2 * place - len(label)), default=_LONGEST_LINE)
    lines = [label[:at], label[at:]] if len(label) > _LONGEST_LINE // 2 else [label]
    return [x if len(x) <= _LONGEST_LINE else x[: _LONGEST_LINE - 1] + "…" for x in lines if x]


def _columns(graph: Graph) -> list[int]:
    """A claim can name only claims defined before it, so there are no cycles."""
    column = [0] * len(graph.nodes)
    for _ in graph.nodes:
        for start, end, _repair in graph.edges:
            column[end] = max(column[end], column[start] + 1)
    for vertex in sorted(range(len(column)), key=column.__getitem__, reverse=True):
        if all(edge.end != vertex for edge in graph.edges):
            after = [column[edge.end] for edge in graph.edges if edge.start == vertex]
            column[vertex] = min(after, default=1) - 1
    return column


def _route(edge: Edge, column: list[int]) -> list[int]:
    """Adds a vertex in each column that the edge crosses, so that it passes between the boxes."""
    crossed = range(column[edge.start] + 1, column[edge.end])
    lanes = [vertex for vertex, _ in zip(count(len(column)), crossed, strict=False)]
    column.extend(crossed)
    return [edge.start, *lanes, edge.end]


def _pieces(size: int, routes: list[list[int]]) -> list[list[int]]:
    # SciPy is slow to load, and many reports have no graph.
    from scipy.sparse.csgraph import connected_components

    linked = np.zeros((size, size), dtype=bool)
    for route in routes:
        linked[route[:-1], route[1:]] = True
    number, piece_of = connected_components(linked, directed=False)
    return [np.flatnonzero(piece_of == piece).tolist() for piece in range(number)]


def _heights(
    piece: list[int], column: list[int], routes: list[list[int]], boxes: int
) -> dict[int, float]:
    from scipy.optimize import isotonic_regression

    """Each vertex moves towards the mean height of its neighbours, as far as there is room."""
    neighbours = defaultdict(list)
    for route in routes:
        for before, after in pairwise(route):
            neighbours[before].append(after)
            neighbours[after].append(before)
    layers = [[v for v in piece if column[v] == i] for i in sorted({column[v] for v in piece})]
    height = {vertex: float(_ROW * row) for layer in layers for row, vertex in enumerate(layer)}
    for layer in [*layers[1:], *layers[-2::-1]] * _SWEEPS + layers[1:]:
        wanted = {vertex: fmean(height[n] for n in neighbours[vertex]) for vertex in layer}
        layer.sort(key=wanted.__getitem__)
        room = np.array([_ROW if vertex < boxes else _LANE for vertex in layer])
        packed = room.cumsum() - room / 2
        placed = packed + isotonic_regression([wanted[v] for v in layer] - packed).x
        height.update(zip(layer, placed.tolist(), strict=True))
    return {vertex: value - min(height.values()) for vertex, value in height.items()}
