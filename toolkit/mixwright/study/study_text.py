"""The commented study file that `init` writes."""

import pandas as pd

from .cells import some, tidy
from .dataset import Dataset
from .roles import Roles
from .spec import STAGE_TABLES, Spec, Variable
from .toml_text import comment, toml_line

_OPENING = "A mixwright study. Check the guesses below, then run: mixwright run study.toml --out results"
_FACTORS = """[factors]
# What you set. min, max, step and fixed shape the search for recipes, and a goal makes a factor an objective.
# kind = "category" is for numbers that are only names."""
_RESPONSES = """[responses]
# What you measured. To get recipes, add goal = "max", goal = "min" or a target such as goal = 25.
# min and max are limits that a recipe must meet."""
_DESCRIPTORS = """[descriptors]
# Summarised and correlated, but never a model's input. Move a line up if it is a factor or a response."""


def study_text(dataset: Dataset, roles: Roles, group_note: str, like: str | None) -> str:
    spec, frame = dataset.spec, dataset.frame
    group = toml_line("group", spec.group[0] if len(spec.group) == 1 else spec.group)
    left_out = [
        line for name, reason in roles.unused.items() for line in comment(f'Left out "{name}": {reason}.')
    ]
    blocks = [
        comment(_OPENING),
        _given(spec, "data", "sheet", "encoding", "decimal", "missing", "seed"),
        [*comment(group_note), group if spec.group else '# group = "Sample"'],
        [*comment("Rules that every recipe must obey."), '# constraints = ["A + B <= 100"]'],
        [
            _FACTORS,
            *(_entry(name, part, _range(frame[name])) for name, part in spec.factors.items()),
            *left_out,
        ],
        [_RESPONSES, *(_entry(name, part, _range(frame[name])) for name, part in spec.responses.items())],
    ]
    if spec.descriptors:
        reasons = {name: f"No factor: {reason}." for name, reason in roles.descriptors.items()}
        blocks.append(
            [_DESCRIPTORS, *(_entry(name, part, reasons[name]) for name, part in spec.descriptors.items())]
        )
    if like:
        blocks += [
            comment(f'The settings below, and any seed above, are the method of "{like}".'),
            *_stages(spec),
        ]
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _given(spec: Spec, *keys: str) -> list[str]:
    return [toml_line(key, getattr(spec, key)) for key in keys if key in spec.model_fields_set]


def _entry(name: str, variable: Variable, remark: str) -> str:
    keys = {
        key: value
        for key, value in variable.model_dump(exclude_none=True).items()
        if (key, value) != ("kind", "number")
    }
    return f"{toml_line(name, keys)}  # {tidy(remark)}"


def _range(values: pd.Series) -> str:
    gaps = f", missing in {values.isna().sum()} of {len(values)} rows" if values.isna().any() else ""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return some(list(values.cat.categories), 6) + gaps
    return f"{values.min():.6g} to {values.max():.6g}{gaps}"


def _stages(spec: Spec) -> list[list[str]]:
    tables = {table: getattr(spec, table).model_dump(exclude_unset=True) for table in STAGE_TABLES}
    return [
        [f"[{table}]", *(toml_line(*item) for item in keys.items())] for table, keys in tables.items() if keys
    ]
