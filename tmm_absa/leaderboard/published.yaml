# Both papers' main tables, in percent, as printed. `model` and `encoder` say which of our runs a row stands beside.
# A score's key is DATASET/TASK; a dash in the paper is left out.

jiang2019:
  short: Jiang et al.
  source: >-
    Jiang, Chen, Xu, Ao and Yang (2019), A Challenge Dataset and Effective Models for Aspect-Based Sentiment Analysis,
    Table 3: test accuracy, the mean of five runs
  same_test_set: true
  rows:
    - name: TextCNN
      model: textcnn
      encoder: glove
      accuracy:
        mams/atsa: 52.694
        mams-small/atsa: 51.736
        semeval14-restaurants/atsa: 75.928
        mams/acsa: 48.856
        mams-small/acsa: 48.814
        semeval14-restaurants/acsa: 81.418
    - name: LSTM
      model: lstm
      encoder: glove
      accuracy:
        mams/atsa: 52.486
        mams-small/atsa: 50.134
        semeval14-restaurants/atsa: 75.552
        mams/acsa: 48.546
        mams-small/acsa: 48.346
        semeval14-restaurants/acsa: 82.076
    - name: TD_LSTM
      model: td-lstm
      encoder: glove
      accuracy:
        mams/atsa: 74.596
        mams-small/atsa: 73.582
        semeval14-restaurants/atsa: 75.630
    - name: AT_LSTM
      model: at-lstm
      encoder: glove
      accuracy:
        mams/atsa: 77.558
        mams-small/atsa: 73.028
        semeval14-restaurants/atsa: 76.200
        mams/acsa: 66.436
        mams-small/acsa: 65.128
        semeval14-restaurants/acsa: 83.100
    - name: ATAE_LSTM
      model: atae-lstm
      encoder: glove
      accuracy:
        mams/atsa: 77.054
        mams-small/atsa: 71.708
        semeval14-restaurants/atsa: 77.200
        mams/acsa: 70.634
        mams-small/acsa: 66.814
        semeval14-restaurants/acsa: 84.000
    - name: BiLSTM+Attn
      model: bilstm-att
      encoder: glove
      accuracy:
        mams/atsa: 76.166
        mams-small/atsa: 70.720
        semeval14-restaurants/atsa: 77.356
        mams/acsa: 66.304
        mams-small/acsa: 66.262
        semeval14-restaurants/acsa: 80.514
    - name: IAN
      model: ian
      encoder: glove
      accuracy:
        mams/atsa: 76.602
        mams-small/atsa: 71.168
        semeval14-restaurants/atsa: 78.600
    - name: AOA_LSTM
      model: aoa
      encoder: glove
      accuracy:
        mams/atsa: 77.260
        mams-small/atsa: 72.290
        semeval14-restaurants/atsa: 81.200
    - name: AEN
      model: aen
      encoder: glove
      accuracy:
        mams/atsa: 66.722
        mams-small/atsa: 61.706
        semeval14-restaurants/atsa: 80.980
    - name: MemNet
      model: memnet
      encoder: glove
      accuracy:
        mams/atsa: 64.568
        mams-small/atsa: 62.694
        semeval14-restaurants/atsa: 80.950
        mams/acsa: 63.288
        mams-small/acsa: 62.818
        semeval14-restaurants/acsa: 77.862
    - name: GCAE
      model: gcae
      encoder: glove
      accuracy:
        mams/atsa: 77.588
        mams-small/atsa: 73.246
        semeval14-restaurants/atsa: 77.280
        mams/acsa: 72.098
        mams-small/acsa: 66.968
        semeval14-restaurants/acsa: 79.350
    - name: CapsNet
      model: capsnet
      encoder: glove
      accuracy:
        mams/atsa: 79.776
        mams-small/atsa: 73.860
        semeval14-restaurants/atsa: 80.786
        mams/acsa: 73.986
        mams-small/acsa: 67.128
        semeval14-restaurants/acsa: 83.554
    - name: BERT
      model: pair
      encoder: bert-base-uncased
      accuracy:
        mams/atsa: 82.218
        mams-small/atsa: 79.440
        semeval14-restaurants/atsa: 84.460
        mams/acsa: 78.292
        mams-small/acsa: 75.316
        semeval14-restaurants/acsa: 90.442
    - name: CapsNet-BERT
      model: capsnet-bert
      encoder: bert-base-uncased
      accuracy:
        mams/atsa: 83.391
        mams-small/atsa: 80.910
        semeval14-restaurants/atsa: 85.934
        mams/acsa: 79.461
        mams-small/acsa: 76.366
        semeval14-restaurants/acsa: 91.375
    - name: CapsNet-DR
      model: capsnet-dr
      encoder: glove
      accuracy:
        mams/atsa: 79.434
        mams-small/atsa: 71.398
        semeval14-restaurants/atsa: 77.768
        mams/acsa: 69.036
        mams-small/acsa: 65.638
        semeval14-restaurants/acsa: 81.904
    - name: CapsNet-BERT-DR
      model: capsnet-bert-dr
      encoder: bert-base-uncased
      accuracy:
        mams/atsa: 82.970
        mams-small/atsa: 80.092
        semeval14-restaurants/atsa: 84.646
        mams/acsa: 79.132
        mams-small/acsa: 75.634
        semeval14-restaurants/acsa: 90.736

wu2020:
  short: Wu et al.
  source: >-
    Wu et al. (2020), Transformer-based Multi-Aspect Modeling for Multi-Aspect Multi-Sentiment Analysis, Table 2:
    accuracy and macro-F1 on the NLPCC 2020 test set, the mean of three runs; the ensemble's are the official scores
  same_test_set: false
  rows:
    - name: LSTM
      model: lstm
      accuracy: {mams/atsa: 48.45, mams/acsa: 45.86}
      macro_f1: {mams/atsa: 47.45, mams/acsa: 45.04}
    - name: BiLSTM-Att
      model: bilstm-att
      accuracy: {mams/atsa: 71.91, mams/acsa: 69.84}
      macro_f1: {mams/atsa: 71.04, mams/acsa: 69.28}
    - name: TD-LSTM
      model: td-lstm
      accuracy: {mams/atsa: 75.01}
      macro_f1: {mams/atsa: 73.80}
    - name: AT-LSTM
      model: at-lstm
      accuracy: {mams/atsa: 67.95, mams/acsa: 68.39}
      macro_f1: {mams/atsa: 66.87, mams/acsa: 67.98}
    - name: ATAE-LSTM
      model: atae-lstm
      accuracy: {mams/atsa: 65.26, mams/acsa: 66.41}
      macro_f1: {mams/atsa: 64.48, mams/acsa: 66.15}
    - name: IAN
      model: ian
      accuracy: {mams/atsa: 70.02}
      macro_f1: {mams/atsa: 68.88}
    - name: RAM
      model: ram
      accuracy: {mams/atsa: 75.58}
      macro_f1: {mams/atsa: 74.46}
    - name: MGAN
      model: mgan
      accuracy: {mams/atsa: 75.37}
      macro_f1: {mams/atsa: 74.40}
    - name: BERT-base
      model: pair
      encoder: bert-base-uncased
      accuracy: {mams/atsa: 82.12, mams/acsa: 72.88}
      macro_f1: {mams/atsa: 81.29, mams/acsa: 72.91}
    - name: RoBERTa
      model: pair
      encoder: roberta-large
      accuracy: {mams/atsa: 83.71, mams/acsa: 77.44}
      macro_f1: {mams/atsa: 83.17, mams/acsa: 77.29}
    - name: RoBERTa-TMM
      model: tmm
      encoder: roberta-large
      accuracy: {mams/atsa: 85.64, mams/acsa: 78.03}
      macro_f1: {mams/atsa: 85.08, mams/acsa: 77.79}
    - name: RoBERTa-TMM-ensemble
      model: tmm-ensemble
      encoder: roberta-large
      macro_f1: {mams/atsa: 85.24, mams/acsa: 79.41}
