# `make demo`: a short run on the bundled sample. For real use, build reviews-minilm.yaml.
task: absa
dataset_name: sample
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 5.0e-4
per_device_train_batch_size: 16
num_train_epochs: 1
