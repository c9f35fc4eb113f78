# MAMS-ATSA on roberta-base. The settings are ours, and not tuned.
task: atsa
dataset_name: mams
model_name_or_path: FacebookAI/roberta-base
learning_rate: 8.0e-5
per_device_train_batch_size: 16
num_train_epochs: 3
