load_from:
  - python_module: scrubgym.definitions
