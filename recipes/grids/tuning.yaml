# The same trials for TMM and for `pair`: twice the updates, or half the rate. Read with `tmm leaderboard --split validation`.
seeds: [1]
runs:
  - name: "mams-{task}-minilm-half-batch"
    recipe: "../mams-{task}-minilm.yaml"
    do_predict: false
    per_device_train_batch_size: 16
    each: {task: [atsa, acsa]}

  - name: mams-atsa-pair-minilm-half-batch
    recipe: ../baselines/pair-minilm.yaml
    dataset_name: mams
    task: atsa
    do_predict: false
    per_device_train_batch_size: 42
    num_train_epochs: 4

  - name: mams-acsa-pair-minilm-half-batch
    recipe: ../baselines/pair-minilm.yaml
    dataset_name: mams
    task: acsa
    do_predict: false
    per_device_train_batch_size: 36
    num_train_epochs: 6

  - name: mams-acsa-minilm-half-rate
    recipe: ../mams-acsa-minilm.yaml
    do_predict: false
    learning_rate: 2.0e-4

  - name: mams-acsa-pair-minilm-half-rate
    recipe: ../baselines/pair-minilm.yaml
    dataset_name: mams
    task: acsa
    do_predict: false
    learning_rate: 2.0e-4
    per_device_train_batch_size: 72
    num_train_epochs: 6
