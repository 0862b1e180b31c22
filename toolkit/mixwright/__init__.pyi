from . import figures as figures
from . import models as models
from . import report as report
from . import tables as tables
from .auditing import audit as audit
from .errors import MixwrightError as MixwrightError
from .explanation import Explanation as Explanation
from .explanation import ExplanationSet as ExplanationSet
from .explanation import explain as explain
from .pipeline import Study as Study
from .pipeline import run as run
from .pipeline import suggest as suggest
from .planning import Plan as Plan
from .planning import plan as plan
from .reading.table import read as read
from .results import Results as Results
from .results import load as load
from .search.tradeoffs import pareto as pareto
from .stats import correlations as correlations
from .stats import describe as describe
from .stats import metrics as metrics
from .stats import pca as pca
from .stats import tukey as tukey
from .studyfile.init import init as init

__version__: str
