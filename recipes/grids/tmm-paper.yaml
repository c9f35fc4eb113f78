# Table 2 of Wu et al. (2020) at full size, but for the ensemble, and on MAMS test in place of the NLPCC test set.
seeds: [1, 2, 3]
runs:
  - name: "mams-{task}-{model}-full"
    recipe: ../baselines/word-vectors-full.yaml
    dataset_name: mams
    each: {task: [atsa, acsa], model: [lstm, bilstm-att, at-lstm, atae-lstm]}

  - name: "mams-{task}-{model}-full"
    recipe: ../baselines/word-vectors-full.yaml
    dataset_name: mams
    task: atsa  # these need a span
    each: {model: [td-lstm, ian, ram, mgan]}

  - name: "mams-{task}-pair-bert-base"
    recipe: ../baselines/pair-bert-base.yaml
    dataset_name: mams
    each: {task: [atsa, acsa]}

  - name: "mams-{task}-pair-roberta-large"
    recipe: ../baselines/pair-roberta-large.yaml
    dataset_name: mams
    each: {task: [atsa, acsa]}

  - name: "mams-{task}-roberta-large"
    recipe: "../mams-{task}-roberta-large.yaml"
    each: {task: [atsa, acsa]}
