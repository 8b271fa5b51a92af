"""Simulated trials whose true effects are known."""

from .scenarios import baseline, sleep
from .structural import SimulatedTrial, StructuralModel

__all__ = ["SimulatedTrial", "StructuralModel", "baseline", "sleep"]
