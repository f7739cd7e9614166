"""A corpus as Harbor tasks, and the verifier that each of them runs. See docs/harbor.md."""
