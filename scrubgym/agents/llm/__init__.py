"""A model behind an OpenAI-compatible endpoint. Only `endpoint.py` loads the client library."""
