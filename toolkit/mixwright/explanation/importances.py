"""Two measures of importance that owe nothing to SHAP."""

import numpy as np

from ..arrays import Floats
from ..models.encoding import Encoding, location_and_scale
from ..models.surrogate import Surrogate

MOST_ROWS_A_TREE = 2000


def forest_importance(X: Floats, y: Floats, counts: tuple[int, ...], trees: int, seed: int) -> Floats:
    """(p,): shares of a random forest's decrease in squared error. A category's levels add up."""
    from sklearn.ensemble import RandomForestRegressor

    encoding, (centre, scale) = Encoding.fit(X, counts), location_and_scale(y[:, None])
    forest = RandomForestRegressor(trees, max_samples=min(len(X), MOST_ROWS_A_TREE), random_state=seed)
    forest.fit(encoding.apply(X), (y - centre) / scale)
    return np.bincount(encoding.source, forest.feature_importances_, len(counts))


def permutation_rises(surrogate: Surrogate, X: Floats, y: Floats, shuffles: int, seed: int) -> Floats:
    """(shuffles, p): how much the RMSE rises when one factor's values are shuffled among the rows."""
    rng = np.random.default_rng(seed)

    def rmse(rows: Floats) -> float:
        return float(np.sqrt(np.mean((surrogate.predict(rows)[:, 0] - y) ** 2)))

    shuffled, alone = (X[rng.permutation(len(X))] for _ in range(shuffles)), np.eye(X.shape[1], dtype=bool)
    return np.array([[rmse(np.where(own, each, X)) for own in alone] for each in shuffled]) - rmse(X)
