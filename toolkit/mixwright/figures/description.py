"""Figures of descriptive statistics. Each takes plain frames, and `label` to name a variable."""

from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..arrays import Floats
from ..stats.pairs import correlation_matrix
from ..text import listed, number
from .style import COLOURS, DIVERGING, GREY, WIDTH, Plot, axis_label, panels, room, width_in_ems

Label = Callable[[str], str]

SMALLEST_TEXT = 5.4  # Points. Smaller numbers in a heat map's cells could not be read in print.
MOST_VECTOR_POINTS = 1500  # More make a figure's file huge.


def correlation_heat_map(pairs: pd.DataFrame, label: Label = str, method: str = "pearson") -> Plot:
    """From a frame with x, y and r. For categories, pass `correlations(frame, categories=True)`."""
    matrix = correlation_matrix(pairs, method)
    caption = f"{method.capitalize()} correlations."
    if matrix.isna().any(axis=None):
        caption += " A grey cell has none, because a variable does not vary over the rows that the two share."
    labels = [label(name) for name in matrix.index]
    return Plot(f"{method}-map", caption, partial(_heat_map, matrix.to_numpy(), labels, method.capitalize()))


def histograms(frame: pd.DataFrame, label: Label = str) -> Plot:
    """A panel for each column of numbers."""
    labels = [label(name) for name in frame]
    draw = partial(_histograms, frame.to_numpy(dtype=float), labels)
    return Plot("histograms", "Distribution of the measured values.", draw)


def scatter_matrix(frame: pd.DataFrame, pairs: pd.DataFrame, label: Label = str) -> Plot:
    """Every pair of the columns of numbers in `frame`. `pairs` has their Pearson correlations."""
    matrix = correlation_matrix(pairs).loc[frame.columns, frame.columns].to_numpy()
    caption = (
        f"{listed(map(label, frame))}, pair by pair, with the least-squares line and Pearson's r. Their "
        "histograms are on the diagonal."
    )
    labels = [label(name) for name in frame]
    return Plot("scatter-matrix", caption, partial(_scatters, frame.to_numpy(dtype=float), matrix, labels))


def pca_plot(
    components: pd.DataFrame, loadings: pd.DataFrame, label: Label = str, of: str = "variables"
) -> Plot:
    """The scree plot beside the loadings of the first two components. `of` says what the variables are."""
    first = loadings.pivot_table("loading", "variable", "component", sort=False).iloc[:, :2]
    caption = f"Principal components of the {of}: shares of the variance, and the loadings of the first two."
    draw = partial(_scree_and_loadings, components["share"].to_numpy(), first.rename(index=label))
    return Plot(f"scree-{of}", caption, draw)


def _heat_map(matrix: Floats, labels: list[str], method: str) -> Figure:
    """The lower triangle only, since the rest repeats it."""
    count = len(labels) - 1
    across = rcParams["font.size"] * (width_in_ems() - 16) / count  # A cell's width in points.
    size = min(rcParams["font.size"], across)
    figure, (axes,) = panels(height=min(WIDTH, 1.5 + 0.3 * count))
    shown, cells = matrix[1:, :-1], np.tri(count, dtype=bool)
    axes.pcolormesh(np.ma.masked_where(~cells, cells), cmap="Greys", vmin=0, vmax=4)
    mesh = axes.pcolormesh(np.where(cells, shown, np.nan), cmap=DIVERGING, vmin=-1, vmax=1, ec="w", lw=0.5)
    if (digits := min(size, across / 3.3)) >= SMALLEST_TEXT:
        _annotate(axes, np.where(cells, shown, np.nan), digits)
    names = [axis_label(text, 24, 2 if count <= 12 else 1) for text in labels]
    middles = np.arange(count) + 0.5
    axes.set_xticks(middles, names[:-1], rotation=40, ha="right", rotation_mode="anchor", fontsize=size)
    axes.set_yticks(middles, names[1:], fontsize=size)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, label=f"{method} correlation", ticks=[-1, -0.5, 0, 0.5, 1]).outline.set_visible(
        False
    )
    return figure


def _annotate(axes: Axes, values: Floats, size: float) -> None:
    for i, j in np.argwhere(~np.isnan(values)):
        colour = "white" if abs(values[i, j]) > 0.6 else "black"
        text = number(values[i, j], 3 if len(values) <= 5 else 2)
        axes.text(j + 0.5, i + 0.5, text, color=colour, size=size, ha="center", va="center", in_layout=False)


def _histograms(X: Floats, labels: list[str]) -> Figure:
    figure, panel = panels(len(labels), columns=2 if len(labels) == 4 else 3, height=1.9)
    for axes, x, text in zip(panel, X.T, labels, strict=True):
        _histogram(axes, x)
        axes.set(xlabel=axis_label(text, 32), ylabel="Runs")
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return figure


def _histogram(axes: Axes, x: Floats) -> None:
    present = x[~np.isnan(x)]
    # Rules that follow the quartiles can ask for millions of bins when one value lies far out.
    bins = int(np.clip(np.sqrt(len(present)), 5, 30))
    axes.hist(present, bins, color=COLOURS[0], edgecolor="white", linewidth=0.4)


def _scatters(X: Floats, matrix: Floats, labels: list[str]) -> Figure:
    count = len(labels)
    figure = Figure(figsize=(WIDTH, min(WIDTH, 1.45 * count + 0.4)), layout="constrained")
    cells, grid = figure.add_gridspec(count, count), dict[tuple[int, int], Axes]()
    for j, i in combinations_with_replacement(range(count), 2):
        axes = grid[i, j] = figure.add_subplot(cells[i, j], sharex=grid.get((j, j)))
        axes.tick_params(labelbottom=i == count - 1)
        if j == i:
            _histogram(axes, X[:, i])
            axes.set_yticks([])
            axes.spines["left"].set_visible(False)
        else:
            _scatter(axes, X[:, j], X[:, i], matrix[i, j])
            if j:
                axes.sharey(grid[i, 0])
            axes.tick_params(labelleft=j == 0)
    for k, text in enumerate(labels):
        grid[count - 1, k].set_xlabel(axis_label(text, int(90 * room()) // count))
        grid[k, 0].set_ylabel(axis_label(text, 22) if k else "")
    grid[0, 0].set_title(axis_label(labels[0], int(90 * room()) // count), fontsize="medium")
    figure.align_labels()
    return figure


def _scatter(axes: Axes, x: Floats, y: Floats, r: float) -> None:
    both = ~np.isnan(x + y)
    x, y = x[both], y[both]
    many = len(x) > MOST_VECTOR_POINTS
    axes.scatter(x, y, 3 if many else 8, COLOURS[0], alpha=0.5, linewidths=0, rasterized=many)
    axes.locator_params(nbins=4)
    if not np.isnan(r):
        ends = np.array([x.min(), x.max()])
        line = y.mean() + r * y.std() / x.std() * (ends - x.mean())
        axes.plot(ends, line, color=COLOURS[1], linestyle="--", linewidth=1)
        axes.set_title(f"r = {number(r, 3)}", loc="right", fontsize="small", pad=2)


def _scree_and_loadings(shares: Floats, loadings: pd.DataFrame) -> Figure:
    figure, (scree, bars) = panels(2, height=min(8.0, max(2.3, 0.8 + 0.28 * len(loadings))))
    order = np.arange(len(shares)) + 1
    scree.bar(order, 100 * shares, color=GREY, label="Each")
    scree.plot(order, 100 * shares.cumsum(), "o-", color="black", markersize=3, lw=1, label="Cumulative")
    scree.set(xlabel="Component", ylabel="Share of variance (%)", ylim=(0, 105))
    scree.xaxis.set_major_locator(MaxNLocator(integer=True))
    places = np.arange(len(loadings))
    for shift, (name, weights) in zip((-0.2, 0.2), loadings.items(), strict=True):
        bars.barh(places + shift, weights, 0.4, label=name)
    bars.set_yticks(places, [axis_label(text, 22, 2) for text in loadings.index])
    bars.set(xlabel="Loading", xlim=(-1, 1), ylim=(len(places) - 0.5, -0.5))
    bars.axvline(0, color="black", linewidth=0.6)
    for axes in (scree, bars):
        axes.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return figure
