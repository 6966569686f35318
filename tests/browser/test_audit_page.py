import numpy as np
import pytest

from powerproof.numerics import rayleigh, wmmse
from powerproof.numerics.audit import audit

NAMES = [
    f"results/{size}_network/checkpoints/best_validation/powers.npz" for size in ("big", "wee")
]
BROKEN_WORDS = """cells => cells.flatMap(cell => [...cell.childNodes].flatMap(node =>
  [...(node.data ?? '').matchAll(/[a-z]+/gi)].filter(word => {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return new Set([...range.getClientRects()].filter(r => r.width).map(r => r.top)).size > 1;
  }).map(word => word[0])))"""


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    policies = dict(zip(NAMES, (wmmse, np.full((20, 3), 0.5)), strict=True))
    audit(rayleigh(3, 20, seed=0), policies).write(folder)
    return folder / "audit.html"


@pytest.mark.parametrize("width", [360, 1280])
def test_the_ranking_breaks_no_word(visit, audited, width):
    page = visit(audited, width=width)
    ranking = page.locator(".scroll").first
    assert ranking.locator("th").evaluate_all(BROKEN_WORDS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert ranking.evaluate("box => box.scrollWidth > box.clientWidth") == (width == 360)


def test_plots_tell_long_names_apart(visit, audited):
    labels = visit(audited).locator("svg text", has_text="_netw").all_text_contents()
    assert {"big" in label for label in labels} == {True, False}
    assert all(("big" in label) != ("wee" in label) for label in labels)
