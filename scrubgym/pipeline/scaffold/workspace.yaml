load_from:
  - python_file: benchmark.py
