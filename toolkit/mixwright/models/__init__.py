"""Our models, each a scikit-learn estimator that takes categories and works in original units."""

import lazy_loader

# A stored model predicts without scikit-learn, which would double the time to load one.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
