from .registry import label as label
from .registry import make as make
from .registry import names as names
