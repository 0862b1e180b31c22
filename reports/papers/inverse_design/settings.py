"""Tables 6 and 7: the printed settings beside those that the run used."""

from mixwright.models.surrogate import Encoding
from mixwright.stages.design import DesignSettings

from ..paper import Paper
from ..side_by_side import SideBySide, singly
from ..values import setting


def network(paper: Paper) -> SideBySide:
    model, plan, schema = paper.plan.models["dnn"].get_params(), paper.plan, paper.dataset.schema
    binders, types = (len(levels) for levels in schema.levels.values())
    validation, test = plan.settings.validation_share, plan.settings.test_share or 0
    ours = [
        f"{binders} + {types} one-hot, dosage, temperature, rate, time",
        str(len(Encoding.fit(plan.data.X, schema.counts).source)),
        "; ".join(map(paper.spec.label, plan.responses)),
        ", ".join(map(str, model["layers"])),
        "ReLU",
        f"{model['dropout']} after the first two hidden layers",
        "AdamW",
        f"{model['learning_rate']:g}",
        f"{model['weight_decay']:f}".rstrip("0"),
        str(model["max_epochs"]),
        f"Patience = {model['patience']} epochs",
        f"{1 - validation - test:.0%}, {validation:.0%}, {test:.0%}; seed = {plan.seed}",
    ]
    return _settings(paper, "6", "network", "The network's settings.", ours)


def search(paper: Paper) -> SideBySide:
    design, spec = DesignSettings.of(paper.spec), paper.spec
    binders, types = (len(levels) for levels in paper.dataset.schema.levels.values())
    aims = {"max": "maximize", "min": "minimize"}
    goals = [
        f"{aims[str(goal)]} {spec.label(name).lower()}" for name, goal in paper.results.search.goals.items()
    ]
    depth, viscosity = spec.responses["Penetration"], spec.responses["Viscosity"]
    ours = [
        f"{len(paper.results.design_counts)}: {binders} × {types}",
        ", ".join(paper.results.design_space["factor"]),
        str(design.population),
        str(design.generations),
        f"Simulated binary; probability {design.crossover}; index {design.crossover_index:g}",
        f"Polynomial; {design.mutation} per variable; index {design.mutation_index:g}",
        "; ".join(goals).capitalize().replace("°c", "°C"),
        ", ".join(name for name, response in spec.responses.items() if response.goal is None),
        f"{depth.min:g} ≤ penetration ≤ {depth.max:g} in {depth.unit}; viscosity ≤ {viscosity.max:g}",
        "Minimum normalized Euclidean distance",
    ]
    return _settings(paper, "7", "search", "The search's settings.", ours)


def _settings(paper: Paper, number: str, name: str, caption: str, ours: list[str]) -> SideBySide:
    texts = paper.printed(f"table-{number}")["Setting"]
    values = {item: setting(text, own) for (item, text), own in zip(texts.items(), ours, strict=True)}
    return SideBySide(name, caption, "Item", singly(values), number=number)
