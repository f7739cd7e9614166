"""A model plays scrubgym's tasks, in this process or against ENV_URL. See docs/agents.md.

API_BASE_URL=http://localhost:8080/v1 MODEL_NAME=my-model python inference.py
"""

from scrubgym.cli.inference import main

if __name__ == "__main__":
    main()
