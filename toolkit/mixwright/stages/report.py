"""A run's whole report: a first page of findings, results and methods as in a paper, and a supplement."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any, TypeVar

from ..errors import quoted
from ..explorer import Explorer
from ..figures.overview import Digest, overview_plot
from ..figures.style import Look, Plot
from ..report.document import (
    Block,
    Bullets,
    Document,
    Exhibit,
    Heading,
    Html,
    Section,
    Strong,
    Supplement,
    divided,
    paragraph,
    with_exhibits,
)
from ..report.references import reference_list, sources_of
from ..study.dataset import Dataset
from ..study.spec import Spec
from ..text import counted, listed
from .base import FigureSettings, ReportSettings, data_rows, size_of

E = TypeVar("E", bound=Exhibit)

# How a note on the reading of a table says that something is not in it, and the lines that hold no data.
LEAVING_OUT = ("Skipped as ", "Left out: ", "Not a factor: ")
NO_DATA = ("Skipped as a title", "Skipped as the header", "Skipped as a description")


def run_report(
    dataset: Dataset, sections: Mapping[str, Section], info: dict[str, Any], explorer: Explorer | None = None
) -> Document:
    spec, chosen = dataset.spec, ReportSettings.of(dataset.spec).main
    main, supplement = [Heading("Findings", 1), *_first_page(dataset, sections, info)], list[Block]()
    for each in sections.values():
        kept, rest = divided(each.body, _usual(sections) if chosen is None else chosen)
        rest += [Heading("Details of the methods"), *each.details] if each.details else []
        main += [Heading(each.title, 1), *kept] if kept else []
        supplement += [Heading(each.title), *map(_lowered, rest)] if rest else []
    main += [Html(explorer.to_html(), "Explorer")] if explorer and ReportSettings.of(spec).explorer else []
    main += _methods(dataset, sections, info)
    supplement += _provenance(dataset, info)
    supplement += [_lowered(block) for each in sections.values() for block in each.appendix(sections, info)]
    blocks = [*main, *reference_list(sources_of([*main, *supplement])), Supplement(), *supplement]
    _warn_of_unknown(chosen or [], blocks)
    blocks = with_exhibits(blocks, lambda exhibit: as_the_study_asks(spec, exhibit))
    return Document(
        spec.title or _title(dataset), blocks, "Synthetic data" if spec.synthetic else "", spec.synthetic
    )


def _usual(sections: Mapping[str, Section]) -> set[str]:
    names = {name for each in sections.values() for name in each.main}
    # A design's main effects are the same curves, with the measured means beside them.
    return names - {"partial-dependence"} if "main-effects" in names else names


def _lowered(block: Block) -> Block:
    return Heading(block.text, block.level + 1) if isinstance(block, Heading) else block


def as_the_study_asks(spec: Spec, exhibit: E) -> E:
    exhibit = replace(exhibit, synthetic=exhibit.synthetic or spec.synthetic)
    look: Look = FigureSettings.of(spec).model_dump()  # type: ignore[assignment]
    return replace(exhibit, look=look) if isinstance(exhibit, Plot) else exhibit


def _warn_of_unknown(chosen: Sequence[str], blocks: Sequence[Block]) -> None:
    """No error, since which exhibits there are is known only once the work is done."""
    names = dict.fromkeys(block.name for block in blocks if isinstance(block, Exhibit))
    if absent := [name for name in chosen if name not in names]:
        logging.getLogger("mixwright").warning(
            f"report.main names {quoted(absent)}, which this run does not have. It has {quoted(names, 80)}."
        )


def _title(dataset: Dataset) -> str:
    names = listed(map(dataset.spec.label, dataset.spec.responses))
    return f"Study of {names if len(names) <= 100 else counted(len(dataset.spec.responses), 'response')}"


def _first_page(dataset: Dataset, sections: Mapping[str, Section], info: dict[str, Any]) -> Iterator[Block]:
    spec = dataset.spec
    size = size_of(dataset, "synthetic run" if spec.synthetic else "run")
    gaps = " ".join(_left_out(dataset)) or "No run or factor was left out."
    yield paragraph(
        f"This study relates {counted(len(spec.factors), 'factor')} to "
        f"{listed(map(spec.label, spec.responses))}, from {size}. {gaps}"
    )
    digests = {
        name: _merged(own)
        for name in spec.responses
        if (own := [each.digests[name] for each in sections.values() if name in each.digests])
    }
    if digests:
        yield Bullets([paragraph(Strong(spec.label(name)), f" {own.text}") for name, own in digests.items()])
    if any(own.curves or own.recipe for own in digests.values()):
        yield overview_plot(dataset, digests)
    yield from (block for each in sections.values() for block in each.findings)
    yield from map(paragraph, info["skipped"].values())


def _merged(digests: Sequence[Digest]) -> Digest:
    given = {key: value for digest in digests for key, value in vars(digest).items() if value}
    return replace(Digest(**given), text=" ".join(digest.text for digest in digests if digest.text))


def _left_out(dataset: Dataset) -> Iterator[str]:
    """Every run and factor that no result rests on, or that some result lacks, with the reason."""
    spec, frame = dataset.spec, dataset.frame
    if dataset.unselected:
        yield f"Left out for not meeting {quoted(spec.where)}: {counted(dataset.unselected, 'other run')}."
    for note in dataset.notes:
        if any(mark in note for mark in LEAVING_OUT) and not any(mark in note for mark in NO_DATA):
            yield note
    if dataset.in_progress.any():
        yield f"Left out, with no response measured: {data_rows(frame.index[dataset.in_progress])}."
    missing, alike = frame.loc[~dataset.in_progress].isna(), dict[tuple[int, ...], list[str]]()
    for name in spec.responses:
        alike.setdefault(tuple(missing.index[missing[name]]), []).append(spec.label(name))
    for rows, names in alike.items():
        if rows:
            yield f"Left out for {listed(names)}, with no value: {data_rows(rows)}."
    lacking = missing[list(spec.factors)]
    if lacking.any(axis=None):
        names = [spec.label(name) for name in lacking if lacking[name].any()]
        places = data_rows(lacking.index[lacking.any(axis=1)])
        yield f"Not scored, for lack of {listed(names, 'or')}: {places}."
    if constant := [spec.label(name) for name in spec.factors if frame[name].nunique() < 2]:
        yield f"Nothing can be learnt of {listed(constant)}, which did not vary."
    if spec.descriptors:
        yield f"Only described, as the study asks: {listed(map(spec.label, spec.descriptors))}."


def _methods(dataset: Dataset, sections: Mapping[str, Section], info: dict[str, Any]) -> Iterator[Block]:
    spec = dataset.spec
    # The name alone: a path would tell a reader about the author's machine.
    source = f"read from {PurePath(spec.data).name}" if spec.data else "given as a data frame"
    credit = f" Credit: {spec.credit.rstrip('.')}." if spec.credit else ""
    yield Heading("Methods", 1)
    yield paragraph(
        f"The data were {source}.{credit} A run is one row of that table. Every number was computed by "
        f"mixwright {info['mixwright']}, with seed {info['seed']}."
    )
    yield from (block for each in sections.values() for block in each.methods)


def _provenance(dataset: Dataset, info: dict[str, Any]) -> Iterator[Block]:
    versions = listed(f"{name} {version}" for name, version in info["libraries"].items())
    yield Heading("Source and software")
    yield paragraph(f"The data have the SHA-256 hash {info['data_hash'][:12]}…. Installed were {versions}.")
    if dataset.notes:
        yield Bullets([paragraph(note) for note in dataset.notes])
