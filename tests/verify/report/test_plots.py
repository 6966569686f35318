import math
import re

import pytest

from powerproof.verify import Field, Plot, Series, Table, check, claim
from powerproof.verify.exhibits import as_json
from powerproof.verify.report import palette, plots
from powerproof.verify.report.outline import Shown


def svg_of(*exhibits):
    contents = as_json(exhibits)
    places = palette.assigned(contents)
    return [plots.svg(Shown(content, "Figure R1", {}), places) for content in contents]


def bar_colours(svg):
    return re.findall(r'clip-path="[^"]*" style="fill: (#\w+)', svg)


@pytest.fixture
def drawn(parse):
    def draw(*series, x_label="time (s)", **options):
        plot = Plot("title", x_label, "rate (nats)", series, **options)
        return parse(svg_of(plot)[0]).text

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


def test_long_labels_wrap_and_leave_room_for_the_plot(drawn):
    assert drawn(Series("word " * 200, [1], [1]), x_label="word " * 200).count("…") == 2


@pytest.mark.parametrize(
    "exhibit", ["text", Table("t", ["a"], [1, 2]), Plot("t", "x", "y", Series("s", [1], [1]))]
)
def test_what_is_no_exhibit_is_an_error_of_its_own_claim(exhibit):
    result = check(claim(over={"x": (0, 1)}, exhibits=lambda run: [exhibit])(lambda x: x <= 1))
    assert result.verdict == "error"
    assert "must be a Table whose rows are lists" in result.summary


def test_each_of_many_bars_is_painted_in_a_colour_of_its_own():
    series = [Series(str(n), ["group"], [1], style="bars") for n in range(9)]
    assert len(set(bar_colours(*svg_of(Plot("t", "x", "y", series))))) == 9


def test_a_method_keeps_its_colour_from_figure_to_figure():
    figures = [["UL", "SL", "WMMSE"], ["SL, few", "SL, many", "WMMSE"], ["WMMSE", "UL", "UL"]]
    bars = [[Series(name, ["g"], [1], style="bars") for name in names] for names in figures]
    first, second, third = map(bar_colours, svg_of(*(Plot("t", "x", "y", each) for each in bars)))
    assert first[2] == second[2] == third[0]
    assert (first[0], first[1]) == (third[1], second[0])
    assert [len(set(colours)) for colours in (first, second, third)] == [3, 3, 3]
