import pickle

import numpy as np
import pytest

import mixwright as mw
from explanation.oracle import mixes
from mixwright.figures import shap_values


@pytest.fixture(scope="module")
def found():
    X = mixes(31)[0].set_axis(range(100, 131))
    return mw.explain(
        lambda rows: 3 * rows.a * rows.b + (rows.binder == "hard") * rows.c, X, responses="Flow"
    )


@pytest.mark.parametrize("kind", shap_values.KINDS)
def test_every_plot_pickles_and_draws_for_one_response_and_for_several(found, kind):
    assert (
        pickle.loads(pickle.dumps(shap_values.KINDS[kind](found))).images("svg").files["svg"].count(b"Flow")
    )
    several = mw.explain(
        lambda rows: np.column_stack([rows.a * rows.b, 0 * rows.a]), found.data[:1], found.data
    )
    assert len(several.plot(kind).axes) >= 2


def test_the_beeswarm_shows_every_value_in_order_of_importance(found):
    ax, ranked = found.plot("beeswarm").axes[0], list(found.importance().factor)
    assert [label.get_text() for label in ax.get_yticklabels()] == ranked
    x, y = np.asarray(ax.collections[0].get_offsets()).T
    for k, name in enumerate(ranked):
        assert sorted(x[np.rint(y) == k]) == sorted(found.values[:, found.position(name)])


def test_dependence_is_coloured_by_the_strongest_partner(found):
    assert [found.partner(name) for name in found.factors] == ["b", "a", "binder", "c"]
    points = found.plot("dependence", factors="a").axes[0].collections[0]
    np.testing.assert_array_equal(points.get_offsets(), np.column_stack([found.data.a, found.values[:, 0]]))
    np.testing.assert_array_equal(points.get_array(), found.data.b)
    legend = found.plot("dependence", factors="c").axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == ["soft", "hard", "aged"]


def test_a_waterfall_runs_from_the_baseline_to_the_prediction(found):
    first, *_, last = bars = found.plot("waterfall", row=105, top=2).axes[0].patches
    assert len(bars) == 3
    assert last.get_x() == pytest.approx(found.baseline)
    assert first.get_x() + first.get_width() == pytest.approx(found.predictions[5])


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("beswarm", {}, 'Did you mean "beeswarm"'),
        ("dependence", {"colour": "bindr"}, 'Did you mean "binder"'),
        ("force", {"row": 0}, "Row 0 was not explained"),
        ("importance", {"top": 0}, "at least 1"),
        ("interaction_dependence", {"pairs": [("a", "a")]}, "two different factors"),
    ],
)
def test_a_mistaken_plot_gets_a_message(found, kind, options, message):
    with pytest.raises(mw.MixwrightError, match=message):
        found.plot(kind, **options)


def test_shaps_own_plots_take_the_result(found):
    import shap
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    theirs = found.to_shap()
    np.testing.assert_array_equal(theirs[:, "b"].values, found.values[:, 1])
    assert theirs[0].display_data[3] == found.data.binder.iloc[0]
    assert found.to_shap(interactions=True).shape == (31, 4, 4)
    plots = shap.plots
    calls = [(plots.bar, theirs), (plots.beeswarm, theirs), (plots.heatmap, theirs), (plots.violin, theirs)]
    calls += [
        (plots.waterfall, theirs[0]),
        (plots.scatter, theirs[:, "a"]),
        (plots.scatter, theirs[:, "binder"]),
    ]
    for plot, given in calls:
        plot(given, show=False)
        assert pyplot.gcf().axes
        pyplot.close("all")
    assert "binder" in plots.force(theirs[0]).html()
