# Add --teacher with mams-acsa-roberta-base-plus, or its export. Extra data: the terms of MAMS-ATSA.
task: acsa
dataset_name: mams
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 4.0e-4
per_device_train_batch_size: 32
num_train_epochs: 5
adversarial: 0.25
read_category_names: true
joint: true
load_best_model_at_end: false
