from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.compose import make_column_transformer
from sklearn.inspection import partial_dependence
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR

import mixwright as mw
from explanation.oracle import assert_exact, mixes
from mixwright.figures import explanation as figures
from mixwright.figures.style import Plot
from mixwright.frames import matching
from mixwright.models.base import UserModel
from mixwright.models.fitted import FittedModel, Predictor
from mixwright.models.intervals import Band
from mixwright.models.surrogate import blend
from mixwright.report.document import Bullets, Ref
from mixwright.space.region import Region
from mixwright.stages.explain import check_explain
from mixwright.stages.explain.compute import explain_study
from mixwright.stages.explain.plan import jobs_of
from mixwright.stages.explain.section import section
from mixwright.storage.folder import read_frame, write_frame
from mixwright.studyfile.loading import from_frame
from mixwright.tables import explanation as tables
from mixwright.tables.table import Table
from mixwright.workers import Workers


def fitted(X, y, models=("linear", "rf"), use=None, skilful=True, members=(), **keys):
    """The stage's inputs for the response "y". The model in use is the even blend of `use`."""
    factors = keys.pop("factors", list(X.columns))
    dataset = from_frame(X.assign(y=y), factors=factors, responses=["y"], **keys)
    check_explain(dataset)
    sample = dataset.sample("y")
    makers = models if isinstance(models, dict) else {name: mw.models.make(name) for name in models}
    frame = dataset.schema.frame(sample.X)
    compared = {name: model.fit(frame, sample.y).fit_.surrogate for name, model in makers.items()}
    used = [compared[name] for name in use or list(compared)[:1]]
    domain, ensemble = Region(sample.X, dataset.schema.counts), tuple(compared[name] for name in members)
    model = FittedModel(
        "In use", blend(used, [1 / len(used)] * len(used)), Band(), domain, 0.9, 1, skilful, ensemble
    )
    singles = {
        name: replace(model, label=mw.models.label(name), surrogate=own, members=())
        for name, own in compared.items()
    }
    return dataset, Predictor(dataset.schema, {"y": model}, 0.9), {"y": singles}


def staged(*arguments, **keys):
    dataset, predictor, compared = fitted(*arguments, **keys)
    return dataset, explain_study(dataset, predictor, compared, Workers())


def words(block):
    return "".join(part if isinstance(part, str) else getattr(part, "text", "") for part in block.parts)


def finding(dataset, result):
    made = section(dataset, result)
    items = [item for block in made.body if isinstance(block, Bullets) for item in block.items]
    return " ".join([*map(words, items), *(digest.text for digest in made.digests.values())])


@pytest.fixture(scope="module")
def study():
    X, y = mixes(60)
    y = np.where(X.index == 4, np.nan, y)
    inputs = fitted(X, y, ("mean", "quadratic", "svr", "rf"), use=("svr", "rf"), members=("svr", "rf"))
    return *inputs, explain_study(*inputs, Workers())


def test_a_blend_is_exact_on_every_row_that_has_the_response(study):
    dataset, predictor, _, result = study
    found = result.shap_values(dataset, "y")
    assert list(found.data.index) == [row for row in range(1, 61) if row != 5]
    assert list(result.explained_models.model) == ["blend", "quadratic", "svr", "rf"]
    assert_exact(
        found,
        lambda rows: predictor.models["y"].predict(dataset.schema.codes(rows)),
        found.data,
        found.data,
        1e-10,
    )


def test_stored_frames_come_back_the_same_and_rebuild_any_model(study, tmp_path):
    dataset, _, compared, result = study
    frames = {each.name: getattr(result, each.name) for each in fields(result) if each.name != "unskilful"}
    loaded = {
        name: read_frame(tmp_path / name, write_frame(own, tmp_path / name)) for name, own in frames.items()
    }
    for name, frame in frames.items():
        pd.testing.assert_frame_equal(loaded[name], frame, check_exact=True, check_dtype=not frame.empty)
    found = replace(result, **loaded).shap_values(dataset, "y", "rf")
    np.testing.assert_allclose(found.predictions, compared["y"]["rf"].predict(dataset.sample("y").X))
    assert list(matching(loaded["shap"], factor="a").value.map(float)) == list(found.data.a)
    assert list(matching(loaded["shap"], factor="binder").value) == list(found.data.binder)


def test_two_workers_give_the_same_numbers(study):
    again = explain_study(*study[:3], Workers(2))
    for name in ("shap", "shap_importance", "other_importances", "surface_maps"):
        pd.testing.assert_frame_equal(getattr(again, name), getattr(study[3], name), check_exact=True)


def test_rank_agreement_is_spearmans_correlation(study):
    sizes = study[3].shap_importance.pivot(index="factor", columns="model", values="importance")
    for pair in study[3].rank_agreement.itertuples():
        assert pair.spearman == pytest.approx(spearmanr(sizes[pair.model], sizes[pair.other]).statistic)


def test_a_surface_and_its_sd_are_the_predictions_at_the_stored_settings(study):
    dataset, _, compared, result = study
    point, held = result.surface_maps.iloc[77], result.surface_settings
    settings = {
        **dict(zip(held.factor, held.value, strict=True)),
        point.x_factor: point.x,
        point.y_factor: point.y,
    }
    codes = np.array([[settings[name] for name in dataset.schema.names]])
    both = [compared["y"][name].predict(codes).item() for name in ("svr", "rf")]
    assert (point.predicted, point.sd) == pytest.approx((np.mean(both), np.std(both, ddof=1)))


def test_partial_dependence_equals_scikit_learns():
    X, y = mixes(50, category=False)
    X = X.astype(float)
    _, result = staged(X, y, ["svr"])
    model, pair = mw.models.make("svr").fit(X, y), result.pair_dependence
    curve = matching(result.partial_dependence, factor="a")
    theirs = partial_dependence(model, X, ["a"], custom_values={"a": curve.value.to_numpy()})
    np.testing.assert_allclose(curve["mean"], theirs.average[0])
    axes = {pair.y_factor[0]: pair.y.unique(), pair.x_factor[0]: pair.x.unique()}
    np.testing.assert_allclose(
        pair["mean"], partial_dependence(model, X, list(axes), custom_values=axes).average.ravel()
    )


def test_copies_of_a_row_do_not_narrow_the_intervals():
    X, y = mixes(30)
    once, fourfold = (
        staged(pd.concat([X] * k), np.tile(y, k), ["linear"])[1].shap_importance for k in (1, 4)
    )
    np.testing.assert_allclose(fourfold.high - fourfold.low, once.high - once.low, rtol=0.2)


def test_every_measure_finds_the_one_factor_that_matters():
    X, _ = mixes()
    dataset, result = staged(X, -5 * X.a)
    others = result.other_importances.set_index("factor")
    assert others.forest["a"] > 0.95
    assert others.permutation["a"] == pytest.approx(5 * np.sqrt(2) * X.a.std(), rel=0.15)
    assert others.permutation.drop("a").abs().max() < 1e-9
    assert finding(dataset, result).startswith("y depends most on a (")
    assert finding(dataset, result).endswith("On average it falls with a.")


def test_a_finding_says_when_the_other_models_put_another_factor_first():
    X, _ = mixes()
    y = 3 * (X.c - X.c.mean()) ** 2 + 3 * X.a  # A plane cannot see the square.
    assert "another factor first" in finding(*staged(X, y, ("quadratic", "linear")))
    assert "another factor first" not in finding(*staged(X, y, ("quadratic", "rf")))


def test_a_model_without_skill_names_no_driver_and_its_tables_say_so():
    dataset, result = staged(*mixes(), skilful=False)
    assert "for lack of a usable model" in words(section(dataset, result).body[0])
    assert not any(isinstance(block, Table | Plot) for block in section(dataset, result).body)
    assert "may be noise" in tables.importance_table(dataset, result).note


def test_an_erratic_quadratic_on_a_mixture_is_called_so(slump):
    X, y = slump.iloc[:, 1:8], slump["SLUMP(cm)"]
    assert "is erratic" in finding(*staged(X, y, ["quadratic", "linear", "gp"]))
    assert finding(*staged(X, y, ["gp", "quadratic"])).startswith("y changes most along Water")


def test_on_a_real_mixture_tied_factors_follow_a_maps_axes_so_that_it_shows_recipes(slump):
    X, y = slump.iloc[:, 1:8], slump["SLUMP(cm)"]
    dataset, result = staged(X, y, ["linear"], explain={"grid": 8})
    axes = {"x": result.surface_maps.x_factor[0], "y": result.surface_maps.y_factor[0]}
    _, held = staged(X, y, ["linear"], explain={"grid": 8, "surfaces": [axes]})
    assert result.surface_maps.extrapolated.mean() < 0.5 < held.surface_maps.extrapolated.mean()
    assert "follow" in figures.surface_plot(dataset, result).caption
    assert "follow" not in figures.surface_plot(dataset, held).caption


def test_a_curve_that_turns_back_a_little_is_not_said_to_fall_throughout():
    X = pd.DataFrame({"a": np.linspace(0, 10, 20)})
    assert "falls with a (below about 7.89)" in finding(*staged(X, (X.a - 8) ** 2, ["quadratic"]))


def test_a_large_swing_is_believed_only_if_no_calm_model_is_as_good():
    a, gap = np.random.default_rng(0).normal(size=(2, 80))
    dataset, predictor, compared = fitted(
        pd.DataFrame({"a": a, "b": a + gap / 5}), gap, ("linear", "quadratic", "rf")
    )
    assert explain_study(dataset, predictor, compared, Workers()).how("y").erratic  # The forest is as good.
    compared["y"]["rf"] = replace(compared["y"]["rf"], rmse=2)
    result = explain_study(dataset, predictor, compared, Workers())
    assert result.how("y").swing > 5
    assert not result.how("y").erratic


def test_the_users_own_estimator_is_explained():
    X, y = mixes(30)
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["a", "b"])), SVR())
    dataset, result = staged(X, y, {"mine": UserModel(pipeline, "mine")})
    assert_exact(result.shap_values(dataset, "y"), pipeline.fit(X, y).predict, X, X, 1e-10)


def test_sampled_values_are_named_in_the_note():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 13))).add_prefix("x")
    dataset, result = staged(
        X, X.x0 * X.x1 * X.x2, {"mine": UserModel(SVR(), "mine")}, explain={"rows": 4, "surfaces": []}
    )
    assert "sampled estimates" in tables.importance_table(dataset, result).note
    assert (result.shap.standard_error > 0).all()


def test_settings_choose_the_models_rows_and_surfaces():
    surface = {"x": "c", "y": "a", "at": {"binder": "aged", "b": 0.25}}
    asked = {
        "models": ["rf"],
        "background": 9,
        "rows": 20,
        "other_rows": 7,
        "grid": 4,
        "dependence": ["binder"],
    }
    dataset, result = staged(*mixes(), ("linear", "svr", "rf"), explain={**asked, "surfaces": [surface]})
    how = result.explained_models
    assert how[["model", "rows", "background"]].to_numpy().tolist() == [["linear", 20, 9], ["rf", 7, 9]]
    assert (
        "20 runs, drawn from 80 runs (other models: 7 runs)" in tables.importance_table(dataset, result).note
    )
    assert list(result.partial_dependence.level) == list(dataset.schema.levels["binder"])
    assert len(result.surface_maps) == 16
    assert "held at b 0.25 and binder aged" in figures.surface_plot(dataset, result).caption


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"models": ["svr"]}, "compared model in explain.models"),
        ({"dependence": ["bindr"]}, 'Did you mean "binder"'),
        ({"surfaces": [{"x": "a", "y": "binder"}]}, "must be a number that varies"),
        ({"surfaces": [{"x": "a", "y": "a"}]}, 'uses "a" twice'),
        ({"surfaces": [{"x": "a", "y": "b", "at": {"binder": "sof"}}]}, 'Did you mean "soft"'),
    ],
)
def test_a_mistaken_setting_gets_a_message(asked, message):
    with pytest.raises(mw.MixwrightError, match=message):
        staged(*mixes(), explain=asked)


@pytest.mark.parametrize("effort", ["quick", "standard"])
def test_the_largest_example_is_explained_on_every_row_against_a_typical_background(strength, effort):
    X, y = strength.iloc[:, :8], strength.iloc[:, 8]
    dataset, predictor, compared = fitted(X, y, ("svr", "rf"), use=("svr", "rf"), effort=effort)
    job = jobs_of(dataset, "y", predictor.models["y"], compared["y"])[0]
    assert len(job.rows) == 1030
    assert ((X.iloc[job.background].mean() - X.mean()).abs() < 0.12 * X.std()).all()


def test_an_empty_predictor_gives_empty_frames_with_their_columns():
    dataset, predictor, _ = fitted(*mixes())
    result = explain_study(dataset, replace(predictor, models={}), {}, Workers())
    assert list(result.shap.columns[:5]) == ["response", "row", "factor", "value", "shap"]
    assert result.shap.empty
    assert not section(dataset, result).findings


X, Y = mixes(24)
WIDE = pd.DataFrame(np.random.default_rng(0).normal(size=(10, 14))).add_prefix("x")
AWKWARD = {
    "one factor": (X[["a"]], Y),
    "only categories": (X[["binder"]].assign(row=list("uv") * 11 + ["u", "once"]), Y),
    "a constant factor and tiny values": (X.assign(b=1.0), Y * 1e-6),
    "our own names and huge values": (
        X.set_axis(["shap", "factor", "value", "$model$ " * 12], axis=1),
        Y * 1e9,
    ),
    "a constant response": (X, np.ones(24)),
    "more factors than rows": (WIDE, WIDE.x0),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_gives_a_section_that_refers_to_all_that_it_shows(case):
    effort = "thorough" if case == "a constant factor and tiny values" else "quick"
    dataset, result = staged(*AWKWARD[case], ("quadratic", "rf"), effort=effort, explain={"forest_trees": 5})
    body = section(dataset, result).body
    shown = [block for block in body if isinstance(block, Table | Plot)]
    referred = {
        part.target.name for block in body for part in getattr(block, "parts", ()) if isinstance(part, Ref)
    }
    assert sorted(block.name for block in shown) == sorted(referred)
    for block in shown:
        assert "nan" not in block.to_markdown().split() if isinstance(block, Table) else block.figure().axes


def test_the_builders_outside_the_default_report_show_the_stored_numbers(study):
    dataset, _, _, result = study
    assert list(tables.agreement_table(dataset, result).frame.spearman) == list(
        result.rank_agreement.spearman
    )
    bars = figures.forest_importance_plot(dataset, result).figure().axes[0].patches
    assert [bar.get_width() for bar in bars] == pytest.approx(
        sorted(100 * result.other_importances.forest)[::-1]
    )
    assert (
        figures.ensemble_sd_plot(dataset, result).figure().axes[0].collections[0].zmax
        == result.surface_maps.sd.max()
    )
    with pytest.raises(mw.MixwrightError, match="no SD to map"):
        figures.ensemble_sd_plot(*staged(*mixes()))


def test_a_concrete_weakens_with_water_whatever_came_with_it(slump):
    said = finding(*staged(slump.iloc[:, 1:8], slump.iloc[:, -1], ["gp"]))
    assert "rises with Cement and Fly ash, and falls with Water" in said


def test_no_direction_is_given_where_the_measurements_trend_against_a_tied_factors_curve():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    X = pd.DataFrame({"a": a, "b": a + b, "c": 2 * a + b + 0.05 * noise})
    shapes = staged(X, 3 * X.a - X.b, ["linear"])[1].effects.set_index("factor")["shape"]
    assert X.b.corr(3 * X.a - X.b) > 0.2 and shapes["b"] == "" and shapes["a"] == "rises"
