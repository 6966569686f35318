import math

import pytest

from powerproof.verify import Field, Plot, Series
from powerproof.verify.exhibits import as_json
from powerproof.verify.report import plots
from powerproof.verify.report.outline import Shown


@pytest.fixture
def drawn(parse):
    def draw(*series, x_label="time (s)", **options):
        plot = Plot("title", x_label, "rate (nats)", series, **options)
        return parse(plots.svg(Shown(as_json(plot), "Figure R1", {}))).text

    return draw


def test_bars_have_their_axes_groups_and_legend(drawn):
    text = drawn(
        Series("_ours", ["few", "many"], [1, 2], low=[0.9, 1.9], high=[1.1, 2.1], style="bars"),
        Series("published", ["many", "most"], [2, math.nan], style="bars"),
        Series("optimum", ["few"], [3], style="points"),
    )
    for words in ("time (s)", "rate (nats)", "few many most", "_ours published optimum"):
        assert words in text


def test_labels_that_are_not_mathematics_are_shown_as_written(drawn):
    text = drawn(Series(r"$\frac{$ <b>", [1, 2], [1, 2]), x_label="$5 to $6")
    assert r"$\frac{$ <b>" in text
    assert "$5 to $6" in text


def test_a_logarithmic_axis_survives_values_that_it_cannot_show(drawn):
    text = drawn(Series("loss", [0, 1, 2], [0, -1, math.inf]), x_log=True, y_log=True)
    assert "rate (nats)" in text


def test_a_field_has_a_labelled_scale(drawn):
    assert "height (m)" in drawn(field=Field("height (m)", [0, 1], [0, 1], [[0, 1], [2, 3]]))


def test_a_malformed_plot_says_so_and_spares_the_report(drawn):
    assert "This plot cannot be drawn" in drawn(Series("uneven", [1, 2, 3], [1]))
