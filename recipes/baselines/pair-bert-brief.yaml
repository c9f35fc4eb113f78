# One aspect a pass on bert-base, for a CPU: two epochs at TMM's rates for that size. Add --task and the data. Not tuned.
model: pair
model_name_or_path: google-bert/bert-base-uncased
learning_rate: 8.0e-5
per_device_train_batch_size: 24
num_train_epochs: 2
