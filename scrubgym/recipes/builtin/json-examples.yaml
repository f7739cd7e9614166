recipe: 1
name: json-examples
description: Three small JSON tasks that are always the same, for trying things by hand.

tasks:
  - name: easy_syntax_fix
    env: json
    description: A trailing comma.
    difficulty: easy
    count: 1
    random_seed: 1
    broken_json: json-examples/person.txt
    target_schema: json-examples/person.schema.json
    examples: [json-examples/person.json]

  - name: medium_type_repair
    env: json
    description: Two values of the wrong type, and a missing field.
    difficulty: medium
    count: 1
    random_seed: 1
    broken_json: json-examples/player.txt
    target_schema: json-examples/player.schema.json
    examples: [json-examples/player.json]

  - name: hard_nested_reconstruction
    env: json
    description: A JavaScript literal with faults in its content too.
    difficulty: hard
    count: 1
    random_seed: 1
    broken_json: json-examples/product.txt
    target_schema: json-examples/product.schema.json
    examples: [json-examples/product.json]
