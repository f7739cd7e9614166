"""Agents that users supply: Python functions and language models. None sees a private half."""
