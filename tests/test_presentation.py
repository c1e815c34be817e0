"""Thresholds, legends and results as people see them."""

from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg

from recogstat import drawing, words
from recogstat.result import Result

SCORES = st.floats(-1e12, 1e12)


@given(SCORES, SCORES)
def test_a_printed_threshold_selects_the_same_scores(kept, dropped):
    assume(kept != dropped)
    printed = float(words.threshold(kept, dropped).replace("−", "-"))
    assert dropped < printed <= kept or kept <= printed < dropped


@pytest.mark.parametrize(
    "names", [["a", "_b"], [f"{'x' * 90}_{n}_{'y' * 90}" for n in range(3)], list("abcdefghijklmnop")]
)
def test_a_legend_covers_nothing_fits_its_figure_and_keeps_names_apart(names):
    with drawing.style():
        ax = drawing.axes(None, "x", "y")
        for name in names:
            ax.plot([0, 1], label=drawing.label(name))
        drawing.legend(ax)
        FigureCanvasAgg(ax.figure).draw()
    (legend,) = ax.figure.legends
    box = legend.get_window_extent()
    assert len({text.get_text() for text in legend.get_texts()}) == len(names)
    assert box.y1 <= ax.xaxis.label.get_window_extent().y0
    assert 0 <= box.x0 < box.x1 <= ax.figure.bbox.x1


def test_a_result_is_read_only_and_leaves_the_callers_array_alone():
    @dataclass(frozen=True, repr=False)
    class Counts(Result):
        name: str
        hits: np.ndarray

    mine = np.arange(9)
    result = Counts("<b>", mine)
    with pytest.raises(ValueError, match="read-only"):
        result.hits[:] = 0
    assert mine.flags.writeable
    assert repr(result) == "Counts(name=<b>, hits=[0, 1, 2, 3, … 9 in all])"
    assert "&lt;b&gt;" in result._repr_html_()
