"""Runs a function as one of the pipeline's scripts. Its annotations say how each option is read."""

import argparse
import dataclasses
import gc
import inspect
import json
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import NoneType
from typing import Any, get_args, get_origin

from steinermark.core.errors import INPUT_ERROR_EXIT, InputError
from steinermark.core.settings import Settings
from steinermark.io import store

# A script imports this module first. Its other imports make many objects and no garbage, and looking for some among
# them would add a sixth to a short task.
gc.set_threshold(200_000)

_OPTIONS: dict[object, dict[str, Any]] = {
    Path: {"type": Path, "required": True},
    Path | None: {"type": Path, "nargs": "?"},
    list[Path]: {"type": Path, "nargs": "*", "default": []},
    range: {"type": lambda text: range(*map(int, text.split(":"))), "required": True},
    Settings: {"type": lambda text: Settings(**json.loads(text)), "required": True},
}
_JSON: dict[str, Any] = {"type": json.loads, "required": True}


def _is_stored(annotation: Any) -> bool:
    return dataclasses.is_dataclass(annotation) or any(map(_is_stored, get_args(annotation)))


def _option(annotation: Any) -> dict[str, Any]:
    if annotation in _OPTIONS or not _is_stored(annotation):
        return _OPTIONS.get(annotation, _JSON)
    if get_origin(annotation) is Iterable:
        return _OPTIONS[list[Path]]
    if get_origin(annotation) is list:
        return {"type": store.load, "nargs": "*", "default": []}
    return (
        {"type": store.load, "nargs": "?"}
        if NoneType in get_args(annotation)
        else {"type": store.load, "required": True}
    )


def run(main: Callable[..., None]) -> None:
    """Give `main` an option for each parameter.

    A dataclass comes from a stored file, and a list of them from one file each. An iterable's files are read
    only as it is consumed. Paths and `first:end` ranges stand plainly, and all else is JSON.
    """
    parser = argparse.ArgumentParser(description=sys.modules[main.__module__].__doc__)
    annotations = {name: parameter.annotation for name, parameter in inspect.signature(main).parameters.items()}
    for name, annotation in annotations.items():
        parser.add_argument(f"--{name}", **_option(annotation))
    values = vars(parser.parse_args())
    for name, annotation in annotations.items():
        if get_origin(annotation) is Iterable:
            values[name] = map(store.load, values[name])
    try:
        main(**values)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(INPUT_ERROR_EXIT)
    # Every file is closed by now. Taking the interpreter apart would add a tenth to a short task.
    sys.stdout.flush()
    os._exit(0)
