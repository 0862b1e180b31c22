"""The keys of a study, from R's arguments, a formula and a list of goals."""

from collections.abc import Collection
from typing import Any, TypeAlias, get_args, get_origin

import pandas as pd
from pydantic import BaseModel

from ..errors import MixwrightError, quoted, unknown
from ..stages import StudySpec
from ..study.spec import ROLES, Spec
from ..studyfile.loading import from_frame, merged, spec_from_file
from ..studyfile.validation import normalised

Keys = dict[str, Any]
Source: TypeAlias = str | pd.DataFrame | None

# The keys that bear on which columns are factors.
FOR_GUESSING = ("responses", "descriptors", "group", "block", "where", "decimal", "missing")


def study_keys(source: Source, settings: Keys, formula: Keys | None, goals: Keys) -> tuple[Keys, list[str]]:
    """With notes on what was guessed.

    `formula` has the names of its `responses` and `factors`, those `removed`, and whether it has a `dot`.
    """
    for name in settings.keys() - StudySpec.model_fields.keys():
        raise unknown("setting", name, StudySpec.model_fields)
    by_name = {role: _by_name(settings.get(role)) for role in ROLES}
    keys, notes = _with_lists(normalised(settings | by_name), StudySpec), list[str]()
    if formula and isinstance(source, pd.DataFrame):
        keys, notes = _with_formula(source, keys, **formula)
    elif isinstance(source, pd.DataFrame) and "factors" not in keys:
        keys, notes = _with_guesses(source, keys, [], [])
    if not goals:
        return keys, notes
    named = spec_from_file(source, **keys)[0].model_dump() if isinstance(source, str) else keys
    return merged(keys, _goal_keys(named, goals)), notes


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


def _with_formula(
    frame: pd.DataFrame, keys: Keys, responses: list[str], factors: list[str], removed: list[str], dot: bool
) -> tuple[Keys, list[str]]:
    keys = keys | {"responses": _described(dict.fromkeys(responses, Keys()), keys, "responses")}
    if dot:
        return _with_guesses(frame, keys, factors, removed)
    return keys | {"factors": _described(dict.fromkeys(factors, Keys()), keys, "factors")}, []


def _with_guesses(
    frame: pd.DataFrame, keys: Keys, named: list[str], removed: list[str]
) -> tuple[Keys, list[str]]:
    """The `named` factors and those that are guessed, with the guessed group and block."""
    guess = from_frame(frame, **{key: keys[key] for key in FOR_GUESSING if key in keys})
    given = keys.get("factors", {})
    materials = {
        name: own["columns"] for name, own in given.items() if isinstance(own, dict) and "columns" in own
    }
    taken = {*removed, *(column for columns in materials.values() for column in columns)}
    guessed = _guessed_factors(guess.spec, {*taken, *named, *given})
    factors = dict.fromkeys([*named, *materials], Keys()) | {
        name: own for name, own in guessed.items() if name not in taken
    }
    block = None if guess.spec.block in {*named, *removed} else guess.spec.block
    roles = normalised({"group": guess.spec.group or None, "block": block})
    overruled = {*taken, *named}
    notes = [note for note in guess.notes if not any(f'"{name}"' in note for name in overruled)]
    return roles | keys | {"factors": _described(factors, keys, "factors")}, notes


def _guessed_factors(spec: Spec, mentioned: Collection[str]) -> Keys:
    """A guessed material falls apart into its columns where the user has a word on one of them."""
    factors = Keys()
    for name, factor in spec.factors.items():
        if any(column in mentioned for column in factor.columns or ()):
            factors |= dict.fromkeys(factor.columns or (), Keys())
        elif factor.columns:
            factors[name] = {"columns": factor.columns}
        else:
            factors[name] = {"kind": "category"} if factor.kind == "category" else {}
    return factors


def _described(tables: Keys, keys: Keys, role: str) -> Keys:
    given = keys.get(role, {})
    if strange := [name for name in given if name not in tables]:
        raise MixwrightError(
            f"`{role}` names {quoted(strange)}, but the formula's {role} are {quoted(tables)}."
        )
    return merged(tables, given)


def _goal_keys(keys: Keys, goals: Keys) -> Keys:
    roles = {name: role for role in ("responses", "factors", "formulas") for name in keys.get(role, ())}
    for name in goals.keys() - roles.keys():
        raise unknown("name in goals:", name, roles)
    return {
        role: {name: {"goal": goal} for name, goal in goals.items() if roles[name] == role}
        for role in {roles[name] for name in goals}
    }
