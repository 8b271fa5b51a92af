"""How a treatment works and whom it helps."""

from . import plots, simulate
from .core.claims import claim
from .data import datasets
from .data.files.read_table import read_table
from .edpm.mediation import bayes_mediate
from .edpm.result import MediationPosterior
from .gam.mediation import mediate
from .gam.missing import MissingSensitivity
from .gam.result import MediationResult
from .gam.subgroups import SubgroupResult
from .graphs.dag import DAG
from .graphs.discovery import discover
from .graphs.result import Discovery
from .ordinal.bounds import OrdinalBounds, ordinal_bounds
from .ordinal.posterior import OrdinalPosterior, ordinal_posterior
from .protocol import effects_by_graph

__all__ = [
    "DAG",
    "Discovery",
    "MediationPosterior",
    "MediationResult",
    "MissingSensitivity",
    "OrdinalBounds",
    "OrdinalPosterior",
    "SubgroupResult",
    "bayes_mediate",
    "claim",
    "datasets",
    "discover",
    "effects_by_graph",
    "mediate",
    "ordinal_bounds",
    "ordinal_posterior",
    "plots",
    "read_table",
    "simulate",
]
