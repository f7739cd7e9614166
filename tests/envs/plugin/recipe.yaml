recipe: 1
name: words
tasks:
  - {name: shouting, env: lowercase, words: 6, count: 3}
