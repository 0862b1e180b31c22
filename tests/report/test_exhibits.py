from dataclasses import replace
from functools import partial

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib import rc_context
from PIL import Image

from mixwright import MixwrightError
from mixwright.figures import saving
from mixwright.figures.charts import bar_plot
from mixwright.figures.picture import Picture
from mixwright.figures.style import Plot, legend_below, level_labels, panels
from mixwright.report import Document
from mixwright.report.exhibits import write_exhibits
from mixwright.workers import Workers
from samples import awkward_table, draw_line, line_plot, needs_chinese_font, scores


def written(folder, *blocks, **options):
    paths = write_exhibits(Document("Title", blocks, **options), folder, Workers())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def test_each_exhibit_gets_its_own_files_inside_the_folder(tmp_path):
    assert written(tmp_path, scores(), scores(), awkward_table(), line_plot()) == [
        *("figures/line.png", "figures/line.svg", "tables.docx", "tables.xlsx"),
        *("tables/awkward.tex", "tables/scores-2.tex", "tables/scores.tex"),
    ]
    with Image.open(tmp_path / "figures/line.png") as image:
        assert (round(image.info["dpi"][0]), image.width) == (300, 1890)


def test_counting_goes_round_a_papers_own_numbers():
    tables = [scores(), replace(scores(), number="S5"), scores(), replace(scores(), number="2")]
    assert [table.number for table in Document("", tables).catalogue().tables] == ["1", "S5", "3", "2"]


def test_synthetic_data_are_named_in_every_file(tmp_path):
    source = line_plot().save(tmp_path / "ready.png")
    written(tmp_path, scores(), line_plot(), Picture("ready", "", source), synthetic=True)
    assert "Synthetic data" in docx.Document(tmp_path / "tables.docx").paragraphs[0].text
    assert "Synthetic data" in openpyxl.load_workbook(tmp_path / "tables.xlsx").active["A1"].value
    assert all(
        "Synthetic data" in (tmp_path / name).read_text()
        for name in ("tables/scores.tex", "figures/line.svg")
    )
    for name in ("line", "ready"):
        with Image.open(tmp_path / f"figures/{name}.png") as image:
            assert (np.asarray(image.convert("RGB"))[:50] == (0xB0, 0x3A, 0)).all(axis=2).sum() > 500


def test_real_data_carry_no_such_mark():
    assert b"Synthetic" not in line_plot().images("svg").files["svg"] and "Synthetic" not in str(scores())


def test_a_changed_caption_redraws_nothing_but_changed_content_does(tmp_path, monkeypatch):
    drawings, images = [], saving.images
    monkeypatch.setattr(saving, "images", lambda *given: drawings.append(1) or images(*given))
    monkeypatch.setattr(draw_line, "__module__", "mixwright.figures.style")
    monkeypatch.setattr("mixwright.figures.style.draw_line", draw_line, raising=False)
    counts = []
    for label, caption in [("cached", "One"), ("cached", "Two"), ("other", "Two")]:
        written(tmp_path, line_plot(label, caption))
        counts.append(len(drawings))
    assert counts == [1, 1, 2]


def test_a_users_own_drawing_is_never_served_stale(tmp_path):
    labels = ["before", "after"]
    plot = Plot("own", "", lambda: draw_line(labels.pop(0)))
    written(tmp_path, plot)
    written(tmp_path, plot)
    assert "after" in (tmp_path / "figures/own.svg").read_text()


@needs_chinese_font
@pytest.mark.parametrize("suffix", ["png", "svg", "pdf", "tiff"])
def test_chinese_superscripts_and_minus_signs_all_have_glyphs(suffix, caplog):
    assert line_plot("温度 (°C, m⁻³) $x$").images(suffix).missing == ""
    assert not caplog.records


def test_without_a_font_one_message_says_which_to_install(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(saving, "font_families", lambda: ["DejaVu Sans"])
    written(tmp_path, line_plot("温度"), line_plot("强度"))
    (message,) = caplog.messages
    assert "温" in message and "Noto Sans CJK" in message


def test_labels_are_never_mathematics_whatever_the_users_settings():
    with rc_context({"text.usetex": True}):
        svg = line_plot("$x_1$ & 5% \\bad{\x07").images("svg").files["svg"].decode()
    assert "$x_1$ &amp; 5% \\bad{ " in svg and "10⁻⁵" in svg and "mathdefault" not in svg


def test_a_crowd_of_points_stays_small_as_a_vector_file():
    def draw(count):
        figure, (axes,) = panels(height=1)
        axes.scatter(*np.random.default_rng(0).random((2, count)), s=1)
        return figure

    few, many = (Plot("p", "", partial(draw, count)).images("svg").files["svg"] for count in (100, 20_000))
    assert b"<image" not in few and b"<image" in many and len(many) < 500_000


def test_a_file_that_is_no_image_is_named(tmp_path):
    with pytest.raises(MixwrightError, match=r"absent\.png.*PNG, JPEG or TIFF"):
        written(tmp_path, Picture("p", "", tmp_path / "absent.png"))


def test_a_label_wider_than_the_figure_is_not_cut_off(tmp_path):
    with Image.open(line_plot("wide " * 30).save(tmp_path / "wide.png")) as image:
        ink = (np.asarray(image.convert("L")) < 128).any(axis=0)
    assert len(ink) > 1890 and not ink[0] and not ink[-1]


def three_panels():
    figure, axes = panels(3)
    for panel in axes:
        panel.plot([0, 1], label="A series with a long name")
        panel.set(title="The compressive strength at 28 days (MPa)", xlabel="x")
    legend_below(figure, *axes)
    return figure


def test_a_figure_for_one_column_has_that_width_with_lettered_panels_that_reflow(tmp_path):
    plot, look = Plot("p", "", three_panels), {"font": "DejaVu Serif", "size": 9, "width_mm": 90}
    with Image.open(plot.save(tmp_path / "p.tiff", dpi=600, **look)) as image:
        assert (image.width, image.mode, round(image.info["dpi"][0])) == (int(90 / 25.4 * 600), "RGB", 600)
    axes = plot.figure(**look).axes
    assert [panel.texts[0].get_text() for panel in axes] == ["(a)", "(b)", "(c)"]
    assert axes[0].get_gridspec().ncols == 2 and "\n" in axes[0].get_title()
    assert (axes[0].xaxis.label.get_fontname(), axes[0].xaxis.label.get_size()) == ("DejaVu Serif", 9)


def test_the_users_rcparams_hold_where_nothing_else_is_asked_and_are_not_served_stale(tmp_path):
    plot = bar_plot(pd.DataFrame({"y": [1, 2]}))
    written(tmp_path / "plain", plot)
    with rc_context({"font.size": 12, "axes.labelcolor": "#123456", "figure.figsize": (2, 2)}):
        sizes = [plot.figure(**look).axes[0].xaxis.label.get_size() for look in ({}, {"size": 7})]
        assert sizes == [12, 7] and plot.figure().get_figwidth() == 6.3
        written(tmp_path / "own", plot)
    files = [(tmp_path / name / "figures/bars.svg").read_text() for name in ("plain", "own")]
    assert ["#123456" in text for text in files] == [False, True]


def test_a_font_that_is_not_installed_is_named_once_and_a_bad_option_is_refused(tmp_path, caplog):
    for name in ("a.svg", "b.svg"):
        line_plot().save(tmp_path / name, font="No Such Face")
    (message,) = caplog.messages
    assert '"No Such Face" is not installed' in message
    for look, words in [({"dpi": 0}, "dpi must be a positive number"), ({"width": 90}, "width_mm")]:
        with pytest.raises(MixwrightError, match=words):
            line_plot().save(tmp_path / "c.png", **look)


def test_ticks_keep_their_offset():
    def draw():
        figure, (axes,) = panels()
        axes.plot([1e9, 3e9])
        return figure

    assert b"<!-- 1e9 -->" in Plot("p", "", draw).images("svg").files["svg"]


def test_long_levels_get_short_labels_that_still_differ():
    assert level_labels(["p200=7, p4=40, p34=0", "p200=9, p4=74, p34=0"], 9) == ["7/40", "9/74"]
    assert level_labels(["lime", "fly ash"], 9) == ["lime", "fly ash"]
    assert len(set(level_labels(["binder-A1-modified", "binder-A2-modified", "neat"], 9))) == 3
