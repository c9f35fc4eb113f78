# One aspect a pass on roberta-base. Add --task and the data. Not tuned.
model: pair
model_name_or_path: FacebookAI/roberta-base
learning_rate: 2.0e-5
lowest_rate_share: 1  # one rate for every layer
per_device_train_batch_size: 32
num_train_epochs: 5
