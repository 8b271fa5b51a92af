"""Mediation with a generalised additive model (GAM) for the outcome."""
