# CapsNet-BERT on bert-base, for a CPU: one epoch at a high rate, where its authors ran five. Add --task and the data. Not tuned.
model: capsnet-bert
learning_rate: 1.0e-4
lowest_rate_share: 0.25
per_device_train_batch_size: 28
num_train_epochs: 1
