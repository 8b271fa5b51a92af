"""How a treatment works and whom it helps."""

from . import plots, simulate
from .data import datasets
from .gam.mediation import mediate
from .gam.result import MediationResult

__all__ = ["MediationResult", "datasets", "mediate", "plots", "simulate"]
