# Add --teacher with mams-atsa-roberta-base-plus, or its export. Extra data: the sample's texts, without their labels.
task: atsa
dataset_name: mams
unlabelled_file: [data/sample/train.jsonl, data/sample/extra.jsonl]
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 4.0e-4
per_device_train_batch_size: 32
num_train_epochs: 4
adversarial: 0.25
load_best_model_at_end: false
