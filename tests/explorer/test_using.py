"""What a reader does with the explorer, by keyboard and pointer, and the pages that hold it."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait
from sklearn.linear_model import LinearRegression

from browser import with_explorer
from mixwright import explorer as package
from samples import AWKWARD, needs_quarto, quick_study

PARTS = ["Resin", "Filler", "Hardener"]
LINEAR = {"models": ["linear"], "folds": 4}


def mixes():
    """Strength is a plane with a little noise, and gloss is noise alone."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame((100 * random.dirichlet([3, 3, 2], 30)).round(), columns=PARTS)
    frame = frame.assign(Hardener=100 - frame.Resin - frame.Filler, Cure=random.uniform(60, 120, 30).round())
    strength = 0.5 * frame.Resin + 0.8 * frame.Hardener + 0.1 * frame.Cure + random.normal(0, 1, 30)
    return frame.assign(Strength=strength.round(1), Gloss=random.normal(50, 5, 30).round(1))


@cache
def mixture():
    return quick_study(
        mixes(),
        {"Strength": {"goal": "max", "unit": "MPa", "min": 40}, "Gloss": {}},
        formulas={
            "Cost": {"formula": "0.05 * Resin + 0.09 * Hardener", "goal": "min"},
            "Shine": {"formula": "Gloss / Cost"},
        },
        constraints=["0.1 * Resin <= Hardener <= 0.8 * Resin"],
        compare=LINEAR,
        design={"generations": 3, "population": 20},
        synthetic=True,
    ).run(only=["compare", "design"])


@pytest.fixture
def page(opened):
    return opened(mixture().explorer())


def find(page, selector):
    return page.find_element("css selector", selector)


def texts(page, selector):
    return [each.get_property("textContent") for each in page.find_elements("css selector", selector)]


def press(page, words):
    page.find_element("xpath", f"//button[contains(., '{words}')]").send_keys(Keys.ENTER)


def type_in(page, selector, value):
    field = find(page, selector)
    page.execute_script("arguments[0].focus(); arguments[0].select()", field)
    field.send_keys(str(value), Keys.ENTER)


def set_factor(page, name, value):
    type_in(page, f'[type=number][aria-label="{name}"]', value)


def start_from_row(page, row):
    type_in(page, ".mwx-starts [type=number]", row)


def recipe(page, which=0):
    return with_explorer(page, "return explorer.recipe()", which=which)


def predicted(x):
    return mixture().predict(dict(zip([*PARTS, "Cure"], x, strict=True))).iloc[0]


def saved(page, downloads, name):
    path = downloads / name
    press(page, "as CSV")
    WebDriverWait(page, 60).until(lambda _: path.exists() and path.stat().st_size)
    return path


def test_it_opens_on_the_first_recipe_and_shows_what_python_predicts(page):
    first = mixture().designs.iloc[0]
    assert recipe(page) == first[[*PARTS, "Cure"]].tolist()
    set_factor(page, "Cure", 70)
    now = predicted(recipe(page))
    assert texts(page, ".mwx-value") == [f"{now.Strength:.1f}", f"{now.Cost:.2f}"]
    assert texts(page, ".mwx-interval")[0] == f"{now['Strength low']:.1f} to {now['Strength high']:.1f}"
    assert texts(page, ".mwx-change")[0] == f"−{first.Strength - now.Strength:.1f} from start"
    press(page, "Back to the start")
    assert recipe(page)[3] == first.Cure


def test_a_curve_passes_through_pythons_predictions(page):
    with_explorer(page, "await explorer.set(3, 90)")
    chart = page.find_elements("css selector", ".mwx-row:last-child .mwx-chart")[0]
    path = "".join(find(chart, f".mwx-{name}").get_attribute("d") for name in ("line", "guess"))
    across, down = np.array(re.findall(r"([\d.]+) (-?[\d.]+)", path), float).T
    top, bottom = map(float, texts(chart, ".mwx-up span"))
    cures = np.interp(across, [0, 100], [mixes().Cure.min(), mixes().Cure.max()])
    rows = pd.DataFrame({**dict(zip(PARTS, recipe(page), strict=False)), "Cure": cures})
    assert np.ptp(across) == 100
    np.testing.assert_allclose(top + (bottom - top) * down / 100, mixture().predict(rows).Strength, atol=0.06)


def test_a_mixture_keeps_its_total_and_the_ratio_of_the_other_parts(page):
    start_from_row(page, 1)
    resin, filler, hardener, cure = recipe(page)
    assert recipe(page) == mixes().iloc[0, :4].tolist()
    set_factor(page, "Resin", resin + 9)
    share = (91 - resin) / (100 - resin)
    assert recipe(page) == [resin + 9, round(filler * share), round(hardener * share), cure]
    for key in (Keys.END, Keys.HOME, Keys.ARROW_RIGHT, Keys.PAGE_UP):
        find(page, '[type=range][aria-label="Resin"]').send_keys(key)
        now = recipe(page)[:3]
        assert sum(now) == 100 and (now >= mixes()[PARTS].min()).all() and (now <= mixes()[PARTS].max()).all()
    set_factor(page, "Resin", resin)
    assert recipe(page) == [resin, filler, hardener, cure]


def test_a_held_part_stays_and_the_total_stops_the_slider(page):
    start_from_row(page, 1)
    _, filler, _, cure = recipe(page)
    find(page, '[aria-label="Hold Filler"]').send_keys(Keys.SPACE)
    set_factor(page, "Resin", 99)
    least = mixes().Hardener.min()
    assert recipe(page) == [100 - filler - least, filler, least, cure]
    assert "The total allows no further." in texts(page, ".mwx-under span")


def test_a_stated_ratio_and_a_total_that_share_a_factor_are_both_kept(opened):
    frame = mixes().assign(Water=lambda frame: 0.45 * frame.Resin).drop(columns="Gloss")
    study = quick_study(frame, ["Strength"], constraints=["Water = 0.45 * Resin"], compare=LINEAR)
    page = opened(study.run(only="compare").explorer())
    for j, value in [(1, 40), (4, 18), (0, 33), (2, 1000)]:
        with_explorer(page, "await explorer.set(...values)", j, value)
        x = recipe(page)
        assert sum(x[:3]) == pytest.approx(100) and x[4] == pytest.approx(0.45 * x[0]) and min(x) >= 0
        assert x[j] == min(value, 100 - frame.Resin.min() - frame.Filler.min())


def test_a_relation_that_holds_by_accident_is_left_to_the_flag(opened):
    sieves = np.tile([[7, 40, 4], [9, 78, 13], [8.5, 55, 44]], (10, 1))
    frame = mixes().drop(columns="Gloss").assign(**dict(zip("abc", sieves.T, strict=True)))
    page = opened(quick_study(frame, ["Strength"], compare=LINEAR).run(only="compare").explorer())
    start_from_row(page, 1)
    set_factor(page, "b", 70)
    assert recipe(page)[4:] == [7, 70, 4] and "do not support" in find(page, ".mwx-summary").text


def test_it_says_what_is_broken_and_where_the_data_end(page):
    assert "Supported by the data" in find(page, ".mwx-summary").text
    assert not texts(page, ".mwx-broken")
    set_factor(page, "Hardener", 45)
    assert texts(page, ".mwx-broken") == ["✗ Broken: 0.1 * Resin <= Hardener <= 0.8 * Resin"]
    set_factor(page, "Cure", 400)
    assert predicted(recipe(page)).extrapolated
    assert "The data do not support this recipe" in find(page, ".mwx-summary").text
    row = int(re.search(r"row (\d+)", find(page, ".mwx-nearest").text)[1])
    assert f"Strength {mixes().Strength[row - 1]:g}\xa0MPa" in texts(page, ".mwx-nearest")[0]
    press(page, "Start from this run")
    assert recipe(page) == mixes().iloc[row - 1, :4].tolist()


def test_a_limit_is_in_doubt_where_the_interval_crosses_it(page):
    X = mixes().iloc[:, :4]
    table = mixture().predict(X)
    expected = np.select([table.Strength < 40, table["Strength low"] < 40], ["broken", "doubtful"], "met")
    script = "return values[0].map((x) => explorer.assess(x).verdicts[0])"
    assert with_explorer(page, script, X.to_numpy().tolist()) == expected.tolist()
    assert set(expected) == {"broken", "doubtful", "met"}


def test_bad_entries_change_nothing_and_no_amount_goes_negative(page):
    before = recipe(page)
    start_from_row(page, 31)
    set_factor(page, "Cure", "e")
    assert recipe(page) == before and "Row 31 is no complete run" in find(page, ".mwx-problem").text
    set_factor(page, "Cure", -5)
    assert recipe(page)[3] == 0


def test_a_recipe_is_picked_from_the_front_or_from_the_list(page):
    designs = mixture().designs[[*PARTS, "Cure", "Strength"]]
    chart = find(page, ".mwx-front svg")
    corner = chart.size["width"] // 2 - 3, 3 - chart.size["height"] // 2
    ActionChains(page).move_to_element_with_offset(chart, *corner).click().perform()
    assert recipe(page) == designs.loc[designs.Strength.idxmax()].iloc[:4].tolist()
    Select(find(page, ".mwx-starts select")).select_by_value(str(len(designs) - 1))
    assert recipe(page) == designs.iloc[-1, :4].tolist()


def test_the_keyboard_reaches_every_control_and_each_has_a_name(page):
    controls = [
        each for each in page.find_elements("css selector", "input, select, button") if each.is_displayed()
    ]
    page.execute_script("arguments[0].focus()", controls[0])
    for control in controls[:-1]:
        assert page.switch_to.active_element == control and control.accessible_name
        ActionChains(page).send_keys(Keys.TAB).perform()
    assert page.switch_to.active_element == controls[-1]


def test_it_fits_a_phone(page):
    page.execute_script("document.body.style.width = '320px'")
    script = "return [...root.querySelectorAll('*')].map((each) => each.getBoundingClientRect().right)"
    frame = find(page, ".mw-explorer").rect
    assert max(with_explorer(page, script)) <= frame["x"] + frame["width"] + 1
    assert min(each.size["width"] for each in page.find_elements("css selector", ".mwx-chart svg")) > 100


def test_a_response_without_a_usable_model_gets_a_sentence_and_no_curve(page):
    said = find(page, ".mw-explorer").text
    assert "Gloss is not shown. It has no usable model." in said
    assert "Shine is not shown. It needs Gloss." in said and "Synthetic data" in said
    assert set(texts(page, ".mwx-row .mwx-title")) == {"Strength", "Cost"}


def test_kept_settings_make_a_sheet_that_the_lab_fills_in(page, downloads):
    kept = []
    for cure in (70, 80, 80):
        set_factor(page, "Cure", cure)
        press(page, "Keep these")
        kept.append(recipe(page))
    path = saved(page, downloads, "synthetic-settings.csv")
    sheet, again = pd.read_csv(path), mixture().predict(path)
    assert sheet.iloc[:, :4].to_numpy().tolist() == kept[:2] and sheet[["Strength", "Gloss"]].isna().all(
        axis=None
    )
    ours = sheet[["Strength predicted", "Strength low", "Strength high", "Cost", "extrapolated"]]
    theirs = again[["Strength", "Strength low", "Strength high", "Cost", "extrapolated"]]
    np.testing.assert_allclose(ours.astype(float), theirs.astype(float), rtol=1e-5)
    assert mixture().confirm(sheet.assign(Strength=[50, 51]))["mean"].tolist() == [50, 51]


def test_a_users_text_stays_text_in_the_page_and_in_the_sheet(opened, downloads):
    attack = "</script><img src=x onerror=\"document.title='run'\">"
    levels = ["=1+1", attack, 'a,"b"', "{{< env HOME >}}"]
    frame = pd.DataFrame({"@kind": levels * 6, "__proto__": np.arange(24.0)})
    frame["-y"] = frame["__proto__"] + np.random.default_rng(0).normal(size=24)
    responses = {"-y": {"label": attack, "unit": " ".join(AWKWARD), "min": 3}}
    results = quick_study(frame, responses, compare=LINEAR, title=attack).run(only="compare")
    explorer = results.explorer()
    assert not [text for text in ("onerror", "{{<", "```", "`{") if text in explorer.to_html()]
    page = opened(explorer)
    for level in levels:
        Select(find(page, ".mwx-control select")).select_by_index(
            results.dataset.schema.levels["@kind"].index(level)
        )
        press(page, "Keep these")
    assert page.title == attack and not texts(page, "img") and attack in texts(page, ".mwx-title")
    path = saved(page, downloads, "settings.csv")
    assert path.read_text("utf-8-sig").startswith("'@kind,__proto__,'-y,") and "\n'=1+1," in path.read_text(
        "utf-8"
    )
    assert results.predict(path)["@kind"].tolist() == levels


def test_a_slider_keeps_to_listed_values_and_a_bound_is_a_limit(opened):
    factors = {"Resin": {"max": 50}, "Hardener": {}, "Cure": {"levels": [70, 85, 110]}}
    page = opened(
        quick_study(mixes(), ["Strength"], factors=factors, compare=LINEAR).run(only="compare").explorer()
    )
    find(page, '[type=range][aria-label="Cure"]').send_keys(Keys.HOME, Keys.ARROW_RIGHT)
    set_factor(page, "Resin", 50)
    assert recipe(page)[2] == 85 and not texts(page, ".mwx-broken")
    set_factor(page, "Cure", 86)
    set_factor(page, "Resin", 51)
    assert texts(page, ".mwx-broken") == [
        "✗ Broken: Resin at most 50",
        "✗ Broken: Cure at one of its listed values",
    ]


@needs_quarto
def test_a_quarto_page_shows_two_that_are_independent_and_fetch_nothing(driver, tmp_path):
    results = quick_study(mixes(), ["Strength", "Gloss"], compare=LINEAR)
    results.run(tmp_path / "results", only="compare", formats="none")
    head = "---\ntitle: Two\nformat: {html: {embed-resources: true, minimal: true}}\n---\n"
    cell = "\n```{python}\nimport mixwright as mw\nmw.load('results').explorer()\n```\n"
    (tmp_path / "page.qmd").write_text(head + cell + cell)
    environment = os.environ | {"QUARTO_PYTHON": sys.executable}
    done = subprocess.run(
        ["quarto", "render", "page.qmd"], cwd=tmp_path, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert not re.findall(
        r'(?:src|href)="(?:https?:)?//|requirejs', (tmp_path / "page.html").read_text("utf-8")
    )
    driver.get((tmp_path / "page.html").as_uri())
    before = recipe(driver)
    with_explorer(driver, "await explorer.set(3, 61)", which=1)
    assert recipe(driver) == before != recipe(driver, 1)
    assert driver.execute_script("return performance.getEntriesByType('resource').length") == 0


@needs_quarto
def test_the_html_report_holds_a_working_explorer(driver, tmp_path):
    study = quick_study(mixes(), ["Strength"], factors=["Resin", "Hardener"], compare=LINEAR)
    expected = study.run(tmp_path / "out", only="compare").predict({"Resin": 40, "Hardener": 30})
    driver.get((tmp_path / "out" / "report.html").as_uri())
    with_explorer(driver, "explorer.set(0, 40); await explorer.set(1, 30)")
    assert find(driver, ".mwx-value").text == f"{expected.Strength[0]:.1f}"


def test_with_no_model_to_show_one_sentence_says_why():
    frame = mixes().drop(columns="Strength")
    explorer = quick_study(frame, ["Gloss"], compare=LINEAR).run(only="compare").explorer()
    assert explorer.to_html() == "<p>There is no explorer, because no response has a usable model.</p>"
    own = {"estimators": {"mine": LinearRegression()}, "compare": LINEAR | {"use": "mine"}}
    results = quick_study(mixes().drop(columns="Gloss"), ["Strength"], **own).run(only="compare")
    assert "that a page can run" in results.explorer().left_out


def test_a_study_too_large_for_a_page_is_left_out_before_any_work(monkeypatch):
    explorer = mixture().explorer()
    monkeypatch.setattr(package, "MOST_MB", 0.003)
    assert "too large for a page" in replace(explorer).to_html()
    monkeypatch.undo()
    monkeypatch.delattr(package, "contents")
    frame = explorer.dataset.frame
    large = replace(explorer.dataset, frame=frame.iloc[np.arange(1_000_000) % len(frame)])
    assert "too large for a page" in replace(explorer, dataset=large).left_out
