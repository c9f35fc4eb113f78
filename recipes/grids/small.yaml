# Every model, and both papers' main claims, with MiniLM standing in for most of the large encoders.
seeds: [1, 2, 3]
runs:
  # Every model on MAMS.
  - name: "mams-{task}-{model}"
    dataset_name: mams
    each:
      task: [atsa, acsa]
      model: [textcnn, lstm, at-lstm, atae-lstm, bilstm-att, memnet, gcae, capsnet, capsnet-dr]

  - name: "mams-{task}-{model}"
    dataset_name: mams
    task: atsa  # these need a span
    each: {model: [td-lstm, ian, aoa, aen, ram, mgan]}

  - name: "mams-{task}-{model}-minilm"
    recipe: ../baselines/capsnet-bert-minilm.yaml
    dataset_name: mams
    task: acsa
    each: {model: [capsnet-bert, capsnet-bert-dr]}

  - name: "mams-{task}-{model}-minilm"
    recipe: ../baselines/capsnet-bert-minilm.yaml
    dataset_name: mams
    task: atsa
    num_train_epochs: 2  # terms are learned sooner
    each: {model: [capsnet-bert, capsnet-bert-dr]}

  # Jiang et al.: models that see only the sentence do well on Restaurants, and collapse on MAMS.
  - name: "{dataset_name}-{task}-{model}"
    each:
      dataset_name: [mams-small, semeval14-restaurants]
      task: [atsa, acsa]
      model: [textcnn, lstm, gcae, capsnet]

  # Wu et al.: all aspects in one pass beat one aspect a pass.
  - name: "mams-{task}-minilm"
    recipe: "../mams-{task}-minilm.yaml"
    each: {task: [atsa, acsa]}

  # With TMM's rate, epochs and number of aspects in an update.
  - name: mams-atsa-pair-minilm
    recipe: ../baselines/pair-minilm.yaml
    dataset_name: mams
    task: atsa
    per_device_train_batch_size: 28
    gradient_accumulation_steps: 3
    num_train_epochs: 4

  - name: mams-acsa-pair-minilm
    recipe: ../baselines/pair-minilm.yaml
    dataset_name: mams
    task: acsa
    per_device_train_batch_size: 72
    num_train_epochs: 6

  # At full size.
  - {name: mams-atsa-pair-roberta-base, recipe: ../baselines/pair-roberta-base.yaml, dataset_name: mams, task: atsa}
  - {name: mams-atsa-capsnet-bert-brief, recipe: ../baselines/capsnet-bert-brief.yaml, dataset_name: mams, task: atsa}
  - {name: mams-acsa-pair-bert-brief, recipe: ../baselines/pair-bert-brief.yaml, dataset_name: mams, task: acsa}
