# MAMS-ATSA on roberta-base, with adversarial training.
task: atsa
dataset_name: mams
model_name_or_path: FacebookAI/roberta-base
learning_rate: 1.0e-4
per_device_train_batch_size: 32
num_train_epochs: 3
adversarial: 0.2
load_best_model_at_end: false
