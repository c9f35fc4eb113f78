# MAMS-ATSA on MiniLM, with adversarial training.
task: atsa
dataset_name: mams
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 4.0e-4
per_device_train_batch_size: 32
num_train_epochs: 5
adversarial: 0.25
load_best_model_at_end: false
