"""The sources that methods cite, as a list of references and as BibTeX."""

import re
import unicodedata
from collections.abc import Iterable

from .document import Block, Bullets, Citation, Heading, Inline, inlines, paragraph

_ROYAL = "Journal of the Royal Statistical Society, Series B"
_KDD = "ACM SIGKDD International Conference on Knowledge Discovery and Data Mining"
_NEURIPS = "Advances in Neural Information Processing Systems"

CROSS_VALIDATION = Citation(
    "Stone, M.",
    1974,
    "Cross-validatory choice and assessment of statistical predictions",
    _ROYAL,
    "36",
    "111–147",
)
CORRECTED_T = Citation(
    "Nadeau, C. and Bengio, Y.",
    2003,
    "Inference for the generalization error",
    "Machine Learning",
    "52",
    "239–281",
)
HOLM = Citation(
    "Holm, S.",
    1979,
    "A simple sequentially rejective multiple test procedure",
    "Scandinavian Journal of Statistics",
    "6",
    "65–70",
)
LENTH = Citation(
    "Lenth, R. V.",
    1989,
    "Quick and easy analysis of unreplicated factorials",
    "Technometrics",
    "31",
    "469–473",
)
DUTILLEUL = Citation(
    "Dutilleul, P.",
    1993,
    "Modifying the t test for assessing the correlation between two spatial processes",
    "Biometrics",
    "49",
    "305–314",
)
SATTERTHWAITE = Citation(
    "Satterthwaite, F. E.",
    1946,
    "An approximate distribution of estimates of variance components",
    "Biometrics Bulletin",
    "2",
    "110–114",
)
RESPONSE_SURFACE = Citation(
    "Box, G. E. P. and Wilson, K. B.",
    1951,
    "On the experimental attainment of optimum conditions",
    _ROYAL,
    "13",
    "1–45",
)
GAUSSIAN_PROCESS = Citation(
    "Rasmussen, C. E. and Williams, C. K. I.", 2006, "Gaussian Processes for Machine Learning", "MIT Press"
)
SUPPORT_VECTORS = Citation(
    "Smola, A. J. and Schölkopf, B.",
    2004,
    "A tutorial on support vector regression",
    "Statistics and Computing",
    "14",
    "199–222",
)
RANDOM_FOREST = Citation("Breiman, L.", 2001, "Random forests", "Machine Learning", "45", "5–32")
EXTRA_TREES = Citation(
    "Geurts, P. and Ernst, D. and Wehenkel, L.",
    2006,
    "Extremely randomized trees",
    "Machine Learning",
    "63",
    "3–42",
)
XGBOOST = Citation(
    "Chen, T. and Guestrin, C.",
    2016,
    "XGBoost: a scalable tree boosting system",
    f"Proceedings of the 22nd {_KDD}",
    pages="785–794",
)
OPTUNA = Citation(
    "Akiba, T. and Sano, S. and Yanase, T. and Ohta, T. and Koyama, M.",
    2019,
    "Optuna: a next-generation hyperparameter optimization framework",
    f"Proceedings of the 25th {_KDD}",
    pages="2623–2631",
)
SHAP = Citation(
    "Lundberg, S. M. and Lee, S.-I.",
    2017,
    "A unified approach to interpreting model predictions",
    _NEURIPS,
    "30",
    "4765–4774",
)
PARTIAL_DEPENDENCE = Citation(
    "Friedman, J. H.",
    2001,
    "Greedy function approximation: a gradient boosting machine",
    "The Annals of Statistics",
    "29",
    "1189–1232",
)
LOCAL_EFFECTS = Citation(
    "Apley, D. W. and Zhu, J.",
    2020,
    "Visualizing the effects of predictor variables in black box supervised learning models",
    _ROYAL,
    "82",
    "1059–1086",
)
NSGA_II = Citation(
    "Deb, K. and Pratap, A. and Agarwal, S. and Meyarivan, T.",
    2002,
    "A fast and elitist multiobjective genetic algorithm: NSGA-II",
    "IEEE Transactions on Evolutionary Computation",
    "6",
    "182–197",
)
PYMOO = Citation(
    "Blank, J. and Deb, K.",
    2020,
    "pymoo: multi-objective optimization in Python",
    "IEEE Access",
    "8",
    "89497–89509",
)


def cited(text: str, source: Citation | None) -> list[Inline]:
    """As in: Random forest (Breiman, 2001)."""
    return [f"{text} (", source, ")"] if source else [text]


def sources_of(blocks: Iterable[Block]) -> list[Citation]:
    """Each once, in alphabetical order, however many stages cite it."""
    found = {_key(part): part for part in inlines(blocks) if isinstance(part, Citation)}
    return [found[key] for key in sorted(found)]


def reference_list(sources: list[Citation], level: int = 1) -> list[Block]:
    items = []
    for source in sources:
        place = ", ".join(
            filter(None, [f"{source.venue} {source.volume}".strip(), source.pages.replace("-", "–")])
        )
        authors = source.authors.replace(" and ", ", ")
        items.append(paragraph(f"{authors} ({source.year}). {source.title}. {place}."))
    return [Heading("References", level), Bullets(items)] if items else []


def bibtex(sources: Iterable[Citation]) -> str:
    return "\n".join(map(_entry, sources))


def _entry(source: Citation) -> str:
    kind, venue = ("inproceedings", "booktitle") if source.pages else ("book", "publisher")
    kind, venue = ("article", "journal") if source.volume else (kind, venue)
    fields = {
        "author": source.authors,
        "title": f"{{{source.title}}}",  # The braces keep its capitals.
        venue: source.venue,
        "year": str(source.year),
        "volume": source.volume,
        "pages": re.sub("[-–]+", "--", source.pages),
    }
    lines = (f"  {name} = {{{text}}},\n".replace("&", r"\&") for name, text in fields.items() if text)
    return f"@{kind}{{{_key(source)},\n{''.join(lines)}}}\n"


def _key(source: Citation) -> str:
    """As in breiman2001random."""
    word = next((word for word in source.title.split() if len(word) > 3), "")
    return re.sub(
        "[^a-z0-9]", "", unicodedata.normalize("NFKD", f"{source.surnames[0]}{source.year}{word}").lower()
    )
