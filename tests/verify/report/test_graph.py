import itertools
import re

from hypothesis import given
from hypothesis import strategies as st

from powerproof.verify.report import graph, layout
from powerproof.verify.report.graph import ClaimNode, Edge, Graph
from powerproof.verify.report.outline import Outline
from powerproof.verify.report.rendering import markdown


def test_arrows_run_from_what_is_used_and_from_repairs(report):
    outline = Outline(report)
    found = graph.of_chapter(outline.chapters[0], outline)
    assert {(found.nodes[a].label, found.nodes[b].label, r) for a, b, r in found.edges} == {
        ("square", "repaired", False),
        ("square", "root", False),
        ("two_parts", "root", False),
        ("repaired", "root", False),
        ("repaired", "as_printed", True),
    }


def test_mermaid_colours_each_claim_by_its_verdict(report):
    text = markdown(report)["report.md"]
    shown = dict(re.findall(r'\["\S (\w+)"\]:::(\w+)', text))
    assert shown == {r["id"].removeprefix("sample."): r["verdict"] for r in report["claims"]}
    assert all(f"classDef {verdict} fill:" in text for verdict in shown.values())


@given(st.sets(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=25))
def test_boxes_do_not_overlap_and_each_arrow_joins_its_own(pairs):
    edges = [Edge(start, end, False) for start, end in sorted(pairs) if start < end]
    drawing = layout.laid_out(Graph([ClaimNode({}, f"claim_{i}") for i in range(12)], edges))
    width, height = drawing.box_width, drawing.box_height
    for box in drawing.boxes:
        assert 0 <= box.x <= drawing.width - width
        assert height / 2 <= box.y <= drawing.height - height / 2
    for a, b in itertools.combinations(drawing.boxes, 2):
        assert abs(a.x - b.x) > width or abs(a.y - b.y) > height
    for edge, arrow in zip(edges, drawing.arrows, strict=True):
        start, end = drawing.boxes[edge.start], drawing.boxes[edge.end]
        assert arrow.path.startswith(f"M{start.x + width} {start.y}C")
        *lanes, last = [
            tuple(map(int, found)) for found in re.findall(r"(\d+) (\d+)h(\d+)", arrow.path)
        ]
        assert (last[0] + last[2], last[1]) == (end.x, end.y)
        for (x, y, length), box in itertools.product(lanes, drawing.boxes):
            assert not (x <= box.x < x + length and abs(y - box.y) <= height / 2)
