# `make demo`: a two-minute run on the bundled sample. For real use, build reviews-minilm.yaml.
task: absa
dataset_name: sample
# Four categories in place of eight make each input a quarter shorter.
category_map: [selection=product, usability=product, delivery=service, overall=]
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 6.0e-4
per_device_train_batch_size: 32
num_train_epochs: 2
