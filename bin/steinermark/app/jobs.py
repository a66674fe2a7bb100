"""What each process is given besides its files: the settings that it uses, and a digest of the code that it runs.

Both go into a task's hash, so `-resume` reruns a task after a change that it can feel, and after no other.
"""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from steinermark.core.resources import LIBRARY
from steinermark.core.settings import Settings

_READS = ("min_mapq", "bed_mapq", "max_mismatches", "fragment_length", "windows", "call_peaks", "peak_fragments")
_TDM = ("tdm_test", "tdm_gene_score", "tdm_normalisation", "failed_libraries")
_SEEDS = ("seed", "n_seeds", "seed_fdr", "seed_delta", "seed_p", "seed_cap", "seed_score", "sam_permutations")
_TREES = (*_SEEDS, "n_trees")
_FOLDS = ("seed", "folds", "repeats")
_MODELS = ("seed", "feature_sets", "classifiers", "restart", "logistic_ridge", "threshold", "signature_size")
_SAVED_MODELS = ("threshold", "signature_size", "probe_regions", *_TDM)
_FINDINGS = ("seed", "n_trees", "gene_permutations")

SETTINGS: dict[str, tuple[str, ...]] = {
    "read_cohort": ("strata", "covariates", "probe_regions", "windows", *_TDM),
    "read_network": ("seed", "hub_penalty", "feature_sets"),
    "count_reads": _READS,
    "score_reads": _TDM,
    "score_genes": ("seed", "gene_permutations"),
    "seeds": _SEEDS,
    "trees": ("seed", "steiner_engine"),
    "permute": (*_TREES, "restart"),
    "fold_trees": (*_TREES, *_FOLDS, "feature_sets"),
    "pool": (*_FINDINGS, "restart"),
    "nested_cv": (*_FOLDS, *_MODELS, "sweep_repeats"),
    "fit": (*_MODELS, "protocols", "n_trees"),
    "fit_cohort": (*_MODELS, *_SAVED_MODELS, "protocols"),
    "transfer": (*_FOLDS, *_MODELS, "protocols"),
    "leave_one_out": (*_TREES, *_MODELS, "sweep_repeats"),
    "score": ("predictions", "feature_sets"),
    "findings": _FINDINGS,
    "study": (*_FINDINGS, "folds"),
    "study_models": _SAVED_MODELS,
    "validate": ("seed", "random_signatures", "folds", "strata"),
}
"""By script, less its `sm_`. One that is not listed uses none."""

_COSTLY_BLOCKS = {"read_network": "rewired", "fold_trees": "subnetwork"}
"""These tasks care about the feature sets only so far as one has this word, and so needs more to be prepared."""

_IMPORT = re.compile(r"^\s*from (steinermark(?:\.\w+)*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _imported_by(source: Path) -> list[Path]:
    """Return the library's modules that a source file names in its imports."""
    paths = []
    for module, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        home = LIBRARY.parent.joinpath(*module.split("."))
        paths += [home.with_suffix(".py"), *(home / f"{name}.py" for name in re.findall(r"\w+", names))]
    return [path for path in paths if path.is_file()]


def sources_of(script: Path) -> set[Path]:
    """Return a script and the modules that it imports at any depth. The workflow adds the report's templates."""
    sources = {script}
    pending = [script]
    while pending:
        found = set(_imported_by(pending.pop())) - sources
        sources |= found
        pending += found
    return sources


def _digest(paths: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for path in sorted(paths):
        total.update(path.read_bytes())
    return total.hexdigest()[:16]


def _kernel_sources() -> list[Path]:
    """Every task stages the compiled kernels, so they must be compiled again only when one has changed."""
    modules = [path for path in LIBRARY.rglob("*.py") if LIBRARY / "core" / "kernels.py" in _imported_by(path)]
    return [*modules, LIBRARY / "core" / "lanes.py"]


def jobs(settings: Settings) -> dict[str, dict[str, Any]]:
    """Return the `settings` and `digest` of each script."""
    values = asdict(settings)
    planned = {}
    for script in sorted(LIBRARY.parent.glob("sm_*.py")):
        name = script.stem.removeprefix("sm_")
        own = {setting: values[setting] for setting in SETTINGS.get(name, ())}
        if name in _COSTLY_BLOCKS:
            own["feature_sets"] = [chosen for chosen in settings.feature_sets if _COSTLY_BLOCKS[name] in chosen]
        sources = _kernel_sources() if name == "compile" else sources_of(script)
        planned[name] = {"settings": own, "digest": _digest(sources)}
    return planned
