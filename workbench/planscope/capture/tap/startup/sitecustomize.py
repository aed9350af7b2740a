"""Python imports this as it starts, because `planscope record` puts this folder on PYTHONPATH.

The interpreter then runs the script in the ordinary way. Nothing of this is left in the environment, so the
processes that the script starts are not affected.
"""

import importlib
import importlib.util
import json
import os
import sys
from pathlib import Path


def _start() -> None:
    orders = json.loads(os.environ.pop("PLANSCOPE_TAP"))
    here = Path(__file__).parent
    sys.path.remove(str(here))
    if orders["pythonpath"] is None:
        del os.environ["PYTHONPATH"]
    else:
        os.environ["PYTHONPATH"] = orders["pythonpath"]

    # The package goes by a name of its own, since this Python may not have planscope.
    spec = importlib.util.spec_from_file_location("_planscope_tap", here.parent / "__init__.py")
    assert spec is not None
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    importlib.import_module(f"{spec.name}.child").start(
        orders["pipe"], orders["dot_file"], orders["descriptors"], orders["extras"], orders["packages"]
    )

    this = sys.modules.pop(__name__)
    try:
        if importlib.util.find_spec(__name__):  # The environment's own, which this one was hiding.
            importlib.import_module(__name__)
    finally:
        sys.modules.setdefault(__name__, this)


_start()
