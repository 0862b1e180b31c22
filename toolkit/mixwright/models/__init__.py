"""Our models, each a scikit-learn estimator that takes categories and works in original units."""
