recipe: 1
name: benchmark

# The built-in tasks. Add `tables` and `tasks` of your own beside them, or in their place.
include: [starter]

splits: {train: 0.8, test: 0.2}

# What the training split never sees.
hold_out:
  test: {kinds: [ocr_typo, spilt_value], domains: [clinic]}
