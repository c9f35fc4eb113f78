# Table 3 of Jiang et al. (2019) at full size. Restaurants must be in $TMM_DATA_DIR; see data/README.md.
seeds: [1, 2, 3, 4, 5]
runs:
  - name: "{dataset_name}-{task}-{model}"
    each:
      dataset_name: &corpora [mams, mams-small, semeval14-restaurants]
      task: [atsa, acsa]
      model:
        [textcnn, lstm, at-lstm, atae-lstm, bilstm-att, memnet, gcae, capsnet, capsnet-dr, capsnet-bert, capsnet-bert-dr]

  - name: "{dataset_name}-{task}-{model}"
    task: atsa  # these need a span
    each: {dataset_name: *corpora, model: [td-lstm, ian, aoa, aen]}

  - name: "{dataset_name}-{task}-pair-bert-base"
    recipe: ../baselines/pair-bert-base.yaml
    each: {dataset_name: *corpora, task: [atsa, acsa]}
