"""A run's whole report: findings first, then each stage, the methods and the checklists."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from ..report.document import Block, Bullets, Document, Heading, Html, Section, Supplement, divided, paragraph
from ..study.dataset import Dataset
from ..text import counted, listed
from .base import ReportSettings, size_of


def run_report(dataset: Dataset, sections: Mapping[str, Section], info: dict[str, Any]) -> Document:
    spec = dataset.spec
    blocks: list[Block] = [Heading("Findings", 1), paragraph(_scope(dataset))]
    blocks += [block for each in sections.values() for block in each.findings]
    blocks += [paragraph(reason) for reason in info["skipped"].values()]
    chosen, supplement = ReportSettings.of(spec).main, list[Block]()
    for each in sections.values():
        main, rest = divided(each.body, each.main if chosen is None else chosen)
        rest += [Heading("Details of the methods"), *each.details] if each.details else []
        pages = [block for block in main if isinstance(block, Html) and block.title]
        main = [block for block in main if not (isinstance(block, Html) and block.title)]
        blocks += [Heading(each.title, 1), *main, *pages] if main else pages
        supplement += [Heading(each.title), *map(_lowered, rest)] if rest else []
    blocks += [Heading("Methods", 1), Heading("Source of the data"), *_provenance(dataset)]
    blocks += [block for each in sections.values() for block in each.on_data]
    for each in sections.values():
        blocks += [Heading(each.title), *each.methods] if each.methods else []
    blocks += [Heading("Software"), paragraph(_software(info))]
    supplement += [_lowered(block) for each in sections.values() for block in each.appendix(sections, info)]
    blocks += [Supplement(), *supplement] if supplement else []
    subtitle = "Synthetic data" if spec.synthetic else ""
    return Document(spec.title or _title(dataset), blocks, subtitle, spec.synthetic)


def _lowered(block: Block) -> Block:
    return Heading(block.text, block.level + 1) if isinstance(block, Heading) else block


def _title(dataset: Dataset) -> str:
    names = listed(map(dataset.spec.label, dataset.spec.responses))
    return f"Study of {names if len(names) <= 100 else counted(len(dataset.spec.responses), 'response')}"


def _scope(dataset: Dataset) -> str:
    spec, size = dataset.spec, size_of(dataset, "synthetic row" if dataset.spec.synthetic else "row")
    gaps = dataset.left_out()["row"].nunique()
    lacking = f" {counted(gaps, 'row lacks', 'rows lack')} a value that some response needs." if gaps else ""
    return (
        f"This study relates {counted(len(spec.factors), 'factor')} to "
        f"{listed(map(spec.label, spec.responses))}, from {size}.{lacking}"
    )


def _provenance(dataset: Dataset) -> list[Block]:
    spec = dataset.spec
    # The name alone: a path would tell a reader about the author's machine.
    source = (
        f"The data were read from {PurePath(spec.data).name}."
        if spec.data
        else "The data were given as a data frame."
    )
    credit = f" Credit: {spec.credit.rstrip('.')}." if spec.credit else ""
    notes: list[Block] = [Bullets([paragraph(note) for note in dataset.notes])] if dataset.notes else []
    return [paragraph(source + credit), *notes]


def _software(info: dict[str, Any]) -> str:
    versions = listed(f"{name} {version}" for name, version in info["libraries"].items())
    return (
        f"Every number was computed by mixwright {info['mixwright']} with seed {info['seed']}, from data "
        f"with the SHA-256 hash {info['data_hash'][:12]}…. Installed were {versions}."
    )
