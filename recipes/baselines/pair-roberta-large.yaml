# The RoBERTa row of Wu et al. (2020), at their rate and batch size for TMM. Add --task and the data. Not tuned.
model: pair
model_name_or_path: FacebookAI/roberta-large
learning_rate: 1.0e-5
lowest_rate_share: 1  # one rate for every layer
per_device_train_batch_size: 32
num_train_epochs: 5
