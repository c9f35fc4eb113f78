# One aspect a pass on MiniLM: TMM's counterpart in mams-*-minilm.yaml. Add --task and the data. Not tuned.
model: pair
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 2.0e-4
per_device_train_batch_size: 32
num_train_epochs: 4
