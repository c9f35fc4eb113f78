# MAMS-ACSA on roberta-base, judged at the categories' names. Extra data: the terms of MAMS-ATSA.
task: acsa
dataset_name: mams
model_name_or_path: FacebookAI/roberta-base
learning_rate: 1.0e-4
per_device_train_batch_size: 32
num_train_epochs: 2.5
read_category_names: true
joint: true
load_best_model_at_end: false
