import pickle

import numpy as np
import pandas as pd
import pytest

from mixwright import correlations, describe, pca
from mixwright.figures import description as figures
from mixwright.figures.style import Plot
from mixwright.report.document import Paragraph, Ref
from mixwright.stages.describe.compute import describe_study
from mixwright.stages.describe.section import section
from mixwright.studyfile.loading import from_frame
from mixwright.tables import description as tables
from mixwright.tables.table import Table

RANDOM = np.random.default_rng(0).random((12, 8))
AWKWARD = {
    "only categories": {"a": list("pq" * 6), "b": list("rst" * 4), "y": RANDOM[:, 0]},
    "a level seen once": {"a": list("p" * 11 + "q"), "b": RANDOM[:, 1], "y": RANDOM[:, 0]},
    "an exact fit": {"a": RANDOM[:, 1], "y": 2 * RANDOM[:, 1]},
    "a constant factor": {"a": 1.0, "b": RANDOM[:, 1], "y": RANDOM[:, 0]},
    "a constant response": {"a": RANDOM[:, 1], "y": 0.1, "y2": RANDOM[:, 0]},
    "a response seen once": {"a": RANDOM[:, 1], "y": [1] + [np.nan] * 11, "y2": RANDOM[:, 0]},
    "more factors than rows": {**dict(zip("abcdefg", RANDOM[:5].T, strict=False)), "y": RANDOM[:5, 7]},
    "our own names": {"response": RANDOM[:, 1], "x": RANDOM[:, 2], "{r}": RANDOM[:, 2], "y": RANDOM[:, 0]},
}


def section_of(frame, responses):
    dataset = from_frame(
        frame, factors=[name for name in frame if name not in responses], responses=responses
    )
    return section(dataset, describe_study(dataset))


def prose(blocks):
    parts = [part for block in blocks if isinstance(block, Paragraph) for part in block.parts]
    return "".join(part for part in parts if isinstance(part, str))


def test_the_findings_name_linked_responses_and_entangled_factors(mixes):
    made = section_of(mixes, ["slump", "flow", "strength"])
    text = prose([*made.findings, *made.body])
    assert f"slump and flow rise and fall together (r = {mixes['slump'].corr(mixes['flow']):.2f})" in text
    assert "The factors were not varied independently" in prose(made.findings)


@pytest.mark.parametrize("trait", AWKWARD)
def test_awkward_data_give_a_section_that_refers_to_all_it_shows(trait):
    frame = pd.DataFrame(AWKWARD[trait])
    body = section_of(frame, [name for name in frame if name.startswith("y")]).body
    parts = [part for block in body if isinstance(block, Paragraph) for part in block.parts]
    shown = [block for block in body if isinstance(block, Table | Plot)]
    assert {part.target.name for part in parts if isinstance(part, Ref)} == {block.name for block in shown}
    assert all(pickle.loads(pickle.dumps(block)).figure().axes for block in shown if isinstance(block, Plot))


def test_the_section_says_when_a_surface_is_smaller_or_absent(mixes):
    assert "too few for a full quadratic" in prose(section_of(mixes[:20], ["strength"]).body)
    assert "No surface was fitted to strength" in prose(section_of(mixes[:6], ["strength"]).body)


def test_the_section_says_why_two_groups_give_no_test():
    frame = pd.DataFrame({"a": [0, 1] * 6, "y": [3.0, 4.0] * 6})
    assert "nothing is left to estimate their error from" in prose(section_of(frame, ["y"]).body)


def test_builders_work_from_printed_numbers_alone():
    printed = pd.DataFrame({"x": ["a", "a", "b"], "y": ["b", "c", "c"], "r": [0.5, -0.25, 0.125]})
    assert tables.correlation_table(printed, str.upper).frame.iloc[2].tolist() == [-0.25, 0.125, "", "3. C"]
    cells = figures.correlation_heat_map(printed).figure().axes[0].texts
    assert [cell.get_text() for cell in cells] == ["0.500", "−0.250", "0.125"]
    result = pca(correlation=printed)
    bars = figures.pca_plot(result.components, result.loadings).figure().axes[0].patches
    assert [bar.get_height() for bar in bars] == pytest.approx(100 * result.components["share"])


def test_tables_need_no_study_and_give_both_counts(mixes):
    headers = [column.header for column in tables.summary_table(describe(mixes)).columns]
    assert headers == ["Variable", "n", "Mean", "SD", "Min", "Q1", "Median", "Q3", "Max"]
    note = tables.pairs_table(correlations(mixes, group=np.arange(103) // 2)).note
    assert note.startswith("n = 103 runs in 52 independent sets.")
