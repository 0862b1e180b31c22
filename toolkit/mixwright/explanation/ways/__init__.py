"""One way to explain each form of model. All of them return credit; see `shapley`."""
