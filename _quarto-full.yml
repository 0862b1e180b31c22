# `--profile full`: reports/studies/budgets.toml has what it changes in the studies.
website:
  title: mixwright, full budget
