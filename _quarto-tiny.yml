# `--profile tiny`, for tests: reports/studies/budgets.toml has what it changes in the studies.
website:
  title: mixwright, tiny budget
