"""Thin Dagster assets and asset checks over `scrubgym.pipeline`."""
