"""shapviz's own figures, as Pictures."""

from collections.abc import Hashable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import MixwrightError, unknown
from ..figures.picture import Picture
from ..figures.saving import DPI, STAMP, STAMP_COLOUR, Images
from ..figures.shap_values import row_position
from ..figures.style import WIDTH
from ..shap.values import Explained, ShapValues, each_of
from ..text import printable
from .session import call, require, shapviz_arguments, shapviz_missing, shapviz_names

# The height in inches of one panel.
KINDS = {
    "importance": 3.0,
    "beeswarm": 3.2,
    "dependence": 3.0,
    "dependence2D": 3.4,
    "interaction": 5.2,
    "interaction_bar": 3.2,
    "waterfall": 3.4,
    "force": 2.6,
}
_OF_ONE_ROW = ("waterfall", "force")
_FACTOR_OPTIONS = ("v", "color_var", "x", "y", "add_vars")


def shapviz_figure(
    explained: Explained,
    kind: str,
    *,
    name: str | None = None,
    caption: str = "",
    number: str | None = None,
    row: Hashable | None = None,
    height: float | None = None,
    **options: Any,
) -> Picture:
    """A page-wide figure drawn by shapviz, with a panel for each explanation of a set.

    `options` go to shapviz's function, with factors given by name: `v` and `color_var` for a dependence, `x`
    and `y` for dependence2D, by default the most important. `row` is a label of `data`, for a waterfall or
    force plot, by default that of the median prediction. `height` is in inches.
    """
    if kind not in KINDS:
        raise unknown("shapviz figure", kind, KINDS)
    require(shapviz_missing())
    each = each_of(explained)
    options = _defaults(each[0], kind) | options
    plot = call("figure", kind, tuple(_panel(own, kind, row, options) for own in each))
    panels = max(len(_listed(options.get(key))) for key in _FACTOR_OPTIONS[:4])
    tall = height or min(8.5, KINDS[kind] * len(each) * (1 if panels <= 2 else 0.75 * -(-panels // 2)))
    return Picture(name or f"shapviz-{kind.lower()}", caption, partial(_images, plot, tall), number)


def _defaults(explanation: ShapValues, kind: str) -> dict[str, Any]:
    if min(explanation.values.shape) < 2 and kind in ("dependence2D", "interaction", "interaction_bar"):
        raise MixwrightError(f'The figure "{kind}" needs at least two factors and two rows.')
    if kind == "force":
        return {"bar_label_size": 2.5}  # Labels with units are long.
    keys = {"dependence": ["v"], "dependence2D": ["x", "y"]}.get(kind, [])
    return dict(zip(keys, explanation.importance().factor, strict=False))


def _panel(explanation: ShapValues, kind: str, row: Hashable | None, options: dict[str, Any]) -> Any:
    names = shapviz_names([printable(explanation.heading(factor)) for factor in explanation.factors])
    title, own = printable(explanation.heading(explanation.response)), dict(options)
    for key in _FACTOR_OPTIONS:
        if factors := _listed(options.get(key)):
            own[key] = [names[explanation.position(factor)] for factor in factors]
    if kind == "dependence" and "color_var" not in options:
        # shapviz's own choice fails for one row, and would colour by rounding error where nothing interacts.
        partners = [explanation.partner(factor) for factor in _listed(options["v"])]
        own["color_var"] = tuple(partner and names[explanation.position(partner)] for partner in partners)
    if kind in _OF_ONE_ROW:
        place = row_position(explanation, row)
        own["row_id"], title = place + 1, f"{title}, row {explanation.data.index[place]}"
    return {"arguments": shapviz_arguments(explanation, names), "title": title, "options": own}


def _listed(factors: str | Sequence[str] | None) -> list[str]:
    return [factors] if isinstance(factors, str) else list(factors or ())


def _images(plot: Any, height: float, formats: Sequence[str], synthetic: bool) -> Images:
    require(shapviz_missing())
    stamped = call("stamped", plot, STAMP, STAMP_COLOUR) if synthetic else plot
    with TemporaryDirectory() as folder:
        paths = {kind: Path(folder) / f"figure.{kind}" for kind in formats}
        for kind, path in paths.items():
            call("draw", stamped, kind, str(path), WIDTH, height, DPI)
        return Images({kind: path.read_bytes() for kind, path in paths.items()}, WIDTH, height)
