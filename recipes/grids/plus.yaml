# The most accurate MAMS recipes. Each one's seeds together are an ensemble.
seeds: [1, 2, 3]
runs:
  - name: "mams-{task}-roberta-base-plus"
    recipe: "../mams-{task}-roberta-base-plus.yaml"
    each: {task: [atsa, acsa]}
