"""Runs a verb, and turns whatever goes wrong into one message and an exit status."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from ..errors import MixwrightError
from .arguments import parser

MISTAKE, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    from . import verbs

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A Windows code page has no true minus sign.
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"Note: {message}", file=sys.stderr)
            return getattr(verbs, options.verb)(options) or 0
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (MixwrightError, OSError) as error:
        print(f"mixwright: {error}", file=sys.stderr)
        return MISTAKE
    except KeyboardInterrupt:
        print("\nmixwright: stopped. Earlier results are whole, and finished fits are kept.", file=sys.stderr)
        return INTERRUPTED
