# For your own labels in any of 50 languages. Add --task and --train_file.
model_name_or_path: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
learning_rate: 2.0e-4
per_device_train_batch_size: 16
num_train_epochs: 6
