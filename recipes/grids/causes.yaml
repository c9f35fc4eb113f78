# Why some baselines are far above their published ACSA figures. Read with `tmm leaderboard --split validation`.
seeds: [1]
runs:
  # At the rate of Jiang et al.'s CapsNet, a tenth of the default.
  - name: "mams-acsa-{model}-slowly"
    dataset_name: mams
    task: acsa
    do_predict: false
    learning_rate: 3.0e-4
    each: {model: [at-lstm, bilstm-att, memnet]}

  # One hidden unit, so that the aspect cannot reorder the words' scores.
  - name: "mams-acsa-{model}-plain-attention"
    dataset_name: mams
    task: acsa
    model: memnet
    do_predict: false
    hidden_size: 1
