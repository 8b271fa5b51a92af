"""The ``bridge-lite`` command."""

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence

from . import saving
from .arguments import in_flags, parser
from .page import render
from .request import check_request

STOPPED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    given = parser().parse_args(arguments)
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _report(given)
    except (ValueError, OSError, RuntimeError) as error:
        print(f"bridge-lite: {in_flags(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("bridge-lite: Stopped. Nothing was written.", file=sys.stderr)
        return STOPPED
    finally:
        signal.signal(signal.SIGTERM, earlier)
    return 0


def _report(given: Namespace) -> None:
    page, notebook = saving.targets(given.output, [*filter(None, [given.file, given.dag])])
    request = check_request(given, page)

    from .notebook import run  # papermill is slow to load, and bad input should not wait for it

    executed = run(request)
    title = "The effect of {treatment} on {outcome}".format(**request.parameters["roles"])
    saving.save(page, render(executed, title), notebook, executed)
    print(f"Wrote {given.output}, and {notebook.name} beside it.")
    if not os.path.samefile(request.folder, page.parent):
        print(f"To run the notebook again, put {request.parameters['file']} in its folder.")
