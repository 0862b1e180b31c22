"""Finds mistakes in a study's [explain] table, before anything is fitted."""

from ..errors import MixwrightError, unknown
from ..study.choices import code_of
from ..study.dataset import Dataset
from ..study.explain_settings import Surface


def check_explain(dataset: Dataset) -> None:
    for name in dataset.spec.explain.dependence or []:
        _check_factor(dataset, name, "explain.dependence")
    for surface in dataset.spec.explain.surfaces or []:
        _check_surface(dataset, surface)


def _check_factor(dataset: Dataset, name: str, key: str) -> None:
    if name not in dataset.spec.factors:
        raise unknown(f"factor in {key}:", name, dataset.spec.factors)


def _check_surface(dataset: Dataset, surface: Surface) -> None:
    for name in (surface.x, surface.y, *surface.at):
        _check_factor(dataset, name, "explain.surfaces")
    for name in (surface.x, surface.y):
        if name in dataset.schema.levels or dataset.frame[name].nunique() < 2:
            raise MixwrightError(
                f'An axis of explain.surfaces must be a number that varies, and "{name}" is not. '
                "Choose another factor, and hold this one with `at`."
            )
        if name in surface.at or surface.x == surface.y:
            raise MixwrightError(
                f'A surface in explain.surfaces uses "{name}" twice. Give x, y and `at` different factors.'
            )
    for name, value in surface.at.items():
        code_of(dataset, name, value, f"explain.surfaces.at.{name}")
