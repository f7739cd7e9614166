recipe: 1
name: json-extended
description: The three JSON tasks, and seven that each keep to a few kinds of fault.
include: [json]

tasks:
  - name: extreme_multilevel_repair
    env: json
    description: Missing commas, mixed quoting and wrong types, at several levels.
    difficulty: hard
    domains: all
    rows: [2, 4]
    columns: [5, 8]
    kinds: [missing_comma, bare_key, single_quotes, quoted_number, unquoted_number]
    count: 100

  - name: chaos_malformed_object
    env: json
    description: Missing punctuation, bare words and a key at the wrong level.
    difficulty: hard
    domains: all
    rows: [2, 4]
    columns: [5, 8]
    kinds: [missing_comma, missing_closer, bare_key, bare_value, wrong_level]
    count: 100

  - name: mixed_quote_nightmare
    env: json
    description: Single, curly and missing quotes.
    difficulty: hard
    domains: all
    rows: [2, 4]
    columns: [5, 8]
    kinds: [single_quotes, curly_quotes, bare_key, bare_value]
    count: 100

  - name: escaped_character_confusion
    env: json
    description: Backslashes, quotes and line breaks that are not escaped.
    difficulty: hard
    domains: all
    rows: [2, 4]
    columns: [5, 8]
    kinds: [lone_backslash, inner_quotes, raw_newline]
    count: 100

  - name: truncated_stream_recovery
    env: json
    description: A missing closing bracket and a stray comma. No value is lost.
    difficulty: hard
    domains: all
    rows: [2, 4]
    columns: [5, 8]
    kinds: [missing_closer, trailing_comma]
    count: 100

  - name: deep_recursive_reconstruction
    env: json
    description: Brackets that do not match, in a nested document.
    difficulty: hard
    domains: all
    rows: [2, 4]
    columns: [5, 8]
    kinds: [swapped_closers, missing_comma, bare_key]
    count: 100

  - name: data_type_normalization
    env: json
    description: Numbers, booleans and lists of the wrong type.
    difficulty: medium
    domains: all
    rows: [2, 4]
    columns: [5, 8]
    kinds: [quoted_number, quoted_boolean, thousands_separator, scalar_for_list]
    count: 100

splits: {train: 0.8, test: 0.2}
