"""Tables that were computed correctly and then rounded must never be accused."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from mixwright import audit

MODELS = ("RF", "SVR", "ANN", "XGBoost")
SHAPES = {
    "normal": lambda z: z,
    "skewed": lambda z: np.exp(0.8 * z),
    "floored": lambda z: np.maximum(z, -0.5),
    "bounded": np.tanh,
}


def rounded(frame, digits):
    return frame.map(lambda value: f"{value:#.{digits}g}".rstrip(".") if isinstance(value, float) else value)


def scores(y, guess):
    errors = guess - y
    # Libraries score a fold of equal values as 0.
    r2 = 1 - np.mean(errors**2) / y.var() if np.ptp(y) else 0.0
    return r2, np.sqrt(np.mean(errors**2)), np.abs(errors).mean()


def score_table(rng, data, protocol):
    order = rng.permutation(len(data))
    parts = {"pooled": [order], "hold-out": [order[: len(order) // 5]]}.get(protocol)
    rows = []
    for response, column in data.items():
        y = column.to_numpy()
        for model in MODELS:
            noise = y.std() * np.exp(rng.uniform(-4, -0.3)) * rng.standard_t(4, len(y)) / np.sqrt(2)
            guess = y + noise - rng.choice([0, 0.1]) * (y - y.mean())
            folds = [scores(y[part], guess[part]) for part in parts or np.array_split(order, protocol)]
            rows.append((response, model, *np.mean(folds, axis=0)))
    return pd.DataFrame(rows, columns=["Response", "Model", "R2", "RMSE", "MAE"])


def correct_tables(seed, n, shape, protocol, digits, with_n):
    rng = np.random.default_rng(seed)
    z = (rng.normal(size=(n, 4)) + rng.uniform(0, 3) * rng.normal(size=(n, 1))) * rng.choice([-1, 1], 4)
    scales = 10 ** rng.uniform(0, rng.choice([0.3, 3]), 4)
    data = pd.DataFrame(SHAPES[shape](z / z.std(axis=0)) * scales + 3 * scales, columns=list("ABCD"))
    data = data.add_prefix("Property ")
    summary = data.describe().T.astype({"count": int}).drop(columns=[] if with_n else "count")
    measured = data.iloc[:6, 0]
    predicted = measured * rng.normal(1, 0.05, 6)
    error = 100 * (predicted - measured).abs() / (measured if seed % 2 else predicted)
    compared = pd.DataFrame({"Predicted": predicted, "Measured": measured, "Error (%)": error})
    tables = (score_table(rng, data, protocol), summary, data.head(8), data.corr(), compared)
    return [rounded(table, digits) for table in tables]


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([30, 50, 100, 300, 1000]),
    shape=st.sampled_from(list(SHAPES)),
    protocol=st.sampled_from(["pooled", "hold-out", 5, 10]),
    digits=st.integers(2, 5),
    with_n=st.booleans(),
)
def test_correct_rounded_tables_raise_no_disagreement(seed, n, shape, protocol, digits, with_n):
    findings = audit(*correct_tables(seed, n, shape, protocol, digits, with_n))
    assert findings[findings["verdict"] == "disagrees"].to_dict("records") == []
    assert findings["check"].nunique() >= 8
