# Table 3 of Jiang et al. (2019) at full size. Restaurants must be in $TMM_DATA_DIR; see data/README.md.
seeds: [1, 2, 3, 4, 5]
runs:
  - name: "{dataset_name}-{task}-{model}-full"
    recipe: ../baselines/word-vectors-full.yaml
    each:
      dataset_name: &corpora [mams, mams-small, semeval14-restaurants]
      task: [atsa, acsa]
      model: [textcnn, lstm, at-lstm, atae-lstm, bilstm-att, memnet, gcae, capsnet, capsnet-dr]

  - name: "{dataset_name}-{task}-{model}-full"
    recipe: ../baselines/word-vectors-full.yaml
    task: atsa  # these need a span
    each: {dataset_name: *corpora, model: [td-lstm, ian, aoa, aen]}

  - name: "{dataset_name}-{task}-{model}-full"
    num_train_epochs: 5
    each: {dataset_name: *corpora, task: [atsa, acsa], model: [capsnet-bert, capsnet-bert-dr]}

  - name: "{dataset_name}-{task}-pair-bert-base"
    recipe: ../baselines/pair-bert-base.yaml
    each: {dataset_name: *corpora, task: [atsa, acsa]}
