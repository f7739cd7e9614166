"""The reference solver, the baselines and the lazy policies. None can see a private half."""
