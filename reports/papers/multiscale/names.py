"""The paper's words for what the study names otherwise."""

MODELS = {"ANN": "ann", "XGBoost": "xgboost", "RF": "rf", "SVM": "svr"}
TUNINGS = {"Default Values": "default", "GA": "ga", "Optuna": "optuna"}
# The options behind each row of Table 6. Both hidden layers have the one space.
OPTIONS = [
    *("C", "gamma", "epsilon"),
    *("width_1", "learning_rate", "alpha"),
    *("n_estimators", "max_depth", "min_samples_split", "min_samples_leaf"),
    *("learning_rate", "n_estimators", "max_depth", "subsample", "colsample_bytree"),
]
