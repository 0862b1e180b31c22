"""From mw_run's formula, goals and settings to the keys of a study."""

from typing import Any, get_args, get_origin

import pandas as pd
from pydantic import BaseModel

from ..errors import MixwrightError, quoted, unknown
from ..study.like import merged
from ..study.loading import from_file, from_frame
from ..study.spec import ROLES, Spec
from ..study.validation import normalised

Keys = dict[str, Any]


def study_keys(source: str | pd.DataFrame, settings: Keys, formula: Keys | None, goals: Keys) -> Keys:
    """`formula` has the names of its `responses` and `factors`, and whether it has a `dot` for the rest."""
    for name in settings.keys() - Spec.model_fields.keys():
        raise unknown("setting", name, Spec.model_fields)
    keys = _with_lists(normalised(settings | {role: _by_name(settings.get(role)) for role in ROLES}), Spec)
    if formula:
        keys = _with_formula(source, keys, **formula)
    return merged(keys, _goal_keys(_spec(source, keys), goals)) if goals else keys


def _by_name(given: Any) -> Any:
    """list("Slag", Cement = list(goal = "min")) arrives as a list of names and of tables with one name."""
    if not isinstance(given, list) or not any(isinstance(item, dict) for item in given):
        return given
    tables = [item if isinstance(item, dict) else {str(item): {}} for item in given]
    return {name: table for item in tables for name, table in item.items()}


def _with_lists(value: Any, kind: Any) -> Any:
    """R cannot tell one value from a list of one, so the study's own types decide."""
    if value is None:
        return None
    if get_origin(kind) is list:
        return value if isinstance(value, list) else [value]
    if get_origin(kind) is dict and isinstance(value, dict):
        return {key: _with_lists(item, get_args(kind)[1]) for key, item in value.items()}
    if isinstance(kind, type) and issubclass(kind, BaseModel) and isinstance(value, dict):
        kinds = {name: field.annotation for name, field in kind.model_fields.items()}
        return {key: _with_lists(item, kinds.get(key)) for key, item in value.items()}
    return _with_lists(value, get_args(kind)[0]) if type(None) in get_args(kind) else value


def _with_formula(frame: Any, keys: Keys, responses: list[str], factors: list[str], dot: bool) -> Keys:
    keys = keys | {"responses": _described(responses, keys, "responses")}
    if dot and not factors and "factors" not in keys:
        return keys
    if dot:
        reading = ("responses", "descriptors", "group", "decimal", "missing")
        factors = [*factors, *_spec(frame, {key: keys.get(key) for key in reading}).factors]
    return keys | {"factors": _described(factors, keys, "factors")}


def _described(names: list[str], keys: Keys, role: str) -> Keys:
    given = keys.get(role, {})
    if strange := [name for name in given if name not in names]:
        raise MixwrightError(
            f"`{role}` names {quoted(strange)}, but the formula's {role} are {quoted(names)}."
        )
    return {name: given.get(name, {}) for name in names}


def _goal_keys(spec: Spec, goals: Keys) -> Keys:
    roles = {role: list(getattr(spec, role)) for role in ("responses", "factors", "formulas")}
    known = [name for names in roles.values() for name in names]
    for name in goals.keys() - set(known):
        raise unknown("name in goals:", name, known)
    return {
        role: {name: {"goal": goals[name]} if name in goals else {} for name in names}
        for role, names in roles.items()
        if goals.keys() & set(names)
    }


def _spec(source: str | pd.DataFrame, keys: Keys) -> Spec:
    return (
        from_frame(source, **keys) if isinstance(source, pd.DataFrame) else from_file(source, **keys)
    ).spec
