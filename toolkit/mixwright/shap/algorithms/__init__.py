"""One algorithm for each form of model. All of them return credit; see `shapley`."""
