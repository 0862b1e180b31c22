import pandas as pd

from mixwright.figures import charts

FRAME = pd.DataFrame({"Cost ($)": [1.5, -2.0, None], "Yield": [3.0, 4.0, 4.0]}, index=["a", "b", "c"])


def texts(plot):
    return [text.get_text() for text in plot.figure().axes[0].texts]


def test_bars_and_cells_carry_their_own_numbers():
    assert texts(charts.bar_plot(FRAME))[:2] == ["1.50", "−2.00"]
    assert texts(charts.heat_map(FRAME, "Value", decimals=1)) == ["1.5", "3.0", "−2.0", "4.0", "–", "4.0"]


def test_heat_maps_with_the_same_limits_give_a_value_the_same_colour():
    maps = [charts.heat_map(frame, "Value", limits=(-5, 10)) for frame in (FRAME, FRAME + 2)]
    assert [each.figure().axes[0].collections[0].get_clim() for each in maps] == [(-5, 10)] * 2


def test_grouped_bars_and_clouds_draw_every_series():
    bars = charts.grouped_bars(FRAME[:2], "Value").figure().axes[0].containers
    assert [[bar.get_width() for bar in own] for own in bars] == [[1.5, -2], [3, 4]]
    clouds = charts.point_clouds({"one": FRAME[:1], "two": FRAME[1:2]}).figure().axes[0].collections
    assert [each.get_offsets().tolist() for each in clouds] == [[[1.5, 3]], [[-2, 4]]]


def test_a_box_leaves_out_missing_values():
    heights = {y for line in charts.box_plot(FRAME).figure().axes[0].lines for y in line.get_ydata()}
    assert {-2.0, -0.25, 1.5} <= heights


def test_a_sequence_keeps_the_order_of_the_rows():
    lines = charts.sequence_plot(FRAME["Yield"], FRAME[["Yield"]] + 1, "Yield").figure().axes[0].lines
    assert [list(line.get_ydata()) for line in lines] == [[3, 4, 4], [4, 5, 5]]


def test_level_neighbours_get_their_names_on_opposite_sides():
    points = pd.DataFrame({"x": [0, 9, 10], "y": [0, 5, 5]}, index=["far", "left", "right"])
    labels = charts.named_points({"All": points}).figure().axes[0].texts
    assert {text.get_text(): text.xyann[1] > 0 for text in labels} == {
        "far": True,
        "left": True,
        "right": False,
    }
