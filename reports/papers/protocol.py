"""What a paper's protocol costs: its scores beside honest ones, and its recipes that extrapolate."""

from dataclasses import dataclass

import pandas as pd

from mixwright.models import label
from mixwright.tables import Column, Table
from mixwright.text import counted, number, percent

from .run import Run, budget

WAYS = {
    "k-fold": "random folds, with tuning on all rows",
    "hold-out": "one hold-out split",
    "train-validation-test": "one split into training, validation and test rows",
}


@dataclass(frozen=True)
class Cost:
    """`paper` and `honest` are scores by response. `outside` says of each recipe whether it extrapolates."""

    run: Run
    paper: pd.DataFrame
    honest: pd.DataFrame
    outside: pd.Series | None

    @classmethod
    def of(cls, run: Run) -> "Cost":
        once = run.variant(compare={"repeats": 1})
        keys = {"protocol": "k-fold", "folds": budget("pages")["folds"], "grouped": True, "nested": True}
        paper, honest = (each.scores(each.held_out(run.model)) for each in (once, once.variant(compare=keys)))
        return cls(run, paper, honest, run.search.designs["extrapolated"] if run.searches else None)

    @property
    def gaps(self) -> pd.Series:
        return self.paper["r2"] - self.honest["r2"]

    def sentence(self) -> str:
        worst = self.gaps.abs().idxmax()
        paper, honest = (number(own["r2"][worst], 3) for own in (self.paper, self.honest))
        gap = " (the widest gap)" if len(self.gaps) > 1 else ""
        text = (
            f"R² of {self.run.spec.label(str(worst)).lower()}{gap} is {paper} by the paper's protocol, "
            f"and {honest} by grouped, nested folds."
        )
        if self.outside is None:
            return text
        recipes = counted(len(self.outside), "recipe")
        outside = f"{self.outside.sum()} ({percent(self.outside.mean())})"
        return f"{text} Of the {recipes} that its search proposes, {outside} lie outside the studied region."

    def table(self, name: str, data: str) -> Table:
        spec, sides = self.run.spec, {"paper": "The paper's protocol", "honest": "Grouped, nested folds"}
        scores = {f"{side} {key}": getattr(self, side)[key] for side in sides for key in ("r2", "rmse")}
        frame = (
            pd.DataFrame(scores | {"gap": self.gaps}).rename(index=spec.heading).reset_index(names="response")
        )
        columns = [Column("response", "Response", kind="text")]
        for side, spanner in sides.items():
            columns += [
                Column(f"{side} r2", "R²", decimals=3, spanner=spanner),
                Column(f"{side} rmse", "RMSE", scale="row", spanner=spanner),
            ]
        together = "of one recipe" if spec.group else "with the same inputs"
        note = (
            f"{label(self.run.model)}; n = {len(self.run.frame):,}. The paper's protocol is "
            f"{WAYS[self.run.settings.protocol]}. On the right, {budget('pages')['folds']} folds score every "
            f"row, rows {together} share a fold, and tuning and stopping see training rows only. "
            f"{spec.credit or ''}"
        )
        columns.append(Column("gap", "Gap in R²", decimals=3))
        caption = f"The paper's protocol beside a stricter one, on {data}."
        return Table(name, caption, frame, columns, note.strip(), synthetic=spec.synthetic)
