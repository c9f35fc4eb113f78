# Why some baselines are far from their published figures. Read with `tmm leaderboard --split validation`.
seeds: [1]
runs:
  # At the rate of Jiang et al.'s CapsNet, a tenth of the default.
  - name: "mams-acsa-{model}-slowly"
    dataset_name: mams
    task: acsa
    do_predict: false
    learning_rate: 3.0e-4
    each: {model: [at-lstm, atae-lstm, bilstm-att, memnet, capsnet-dr]}

  - name: "mams-atsa-{model}-slowly"
    dataset_name: mams
    task: atsa
    do_predict: false
    learning_rate: 3.0e-4
    each: {model: [td-lstm, aoa, bilstm-att]}

  # One hidden unit, so that the aspect cannot reorder the words' scores.
  - name: "mams-acsa-{model}-plain-attention"
    dataset_name: mams
    task: acsa
    model: memnet
    do_predict: false
    hidden_size: 1

  # The capsule models on MiniLM that fall short, trained for longer.
  - name: mams-atsa-capsnet-bert-dr-minilm-longer
    recipe: ../baselines/capsnet-bert-minilm.yaml
    dataset_name: mams
    task: atsa
    model: capsnet-bert-dr
    do_predict: false
    num_train_epochs: 4

  - name: mams-acsa-capsnet-bert-minilm-longer
    recipe: ../baselines/capsnet-bert-minilm.yaml
    dataset_name: mams
    task: acsa
    do_predict: false
    num_train_epochs: 7

  # An encoder of MiniLM's shape that was pretrained on pairs of texts, as BERT was.
  - name: mams-acsa-pair-minilm-cross-encoder
    recipe: ../baselines/pair-minilm.yaml
    dataset_name: mams
    task: acsa
    model_name_or_path: cross-encoder/ms-marco-MiniLM-L6-v2
    do_predict: false
    per_device_train_batch_size: 72
    num_train_epochs: 6
