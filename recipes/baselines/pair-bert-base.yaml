# The BERT row of both papers, at CapsNet-BERT's rate in Jiang et al. (2019). Add --task and the data. Not tuned.
model: pair
model_name_or_path: google-bert/bert-base-uncased
learning_rate: 3.0e-5
lowest_rate_share: 1  # one rate for every layer
per_device_train_batch_size: 32
num_train_epochs: 5
