# One aspect a pass, on the terms of reviews-minilm.yaml's data, with its encoder and rate.
model: pair
task: atsa
dataset_name: [mams, sample, sample-extra]
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 4.0e-4
per_device_train_batch_size: 48
num_train_epochs: 4
