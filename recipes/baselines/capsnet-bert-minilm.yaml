# CapsNet-BERT with MiniLM in BERT's place, which needs a higher rate. Add --task and the data. Not tuned.
model: capsnet-bert
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 2.0e-4
lowest_rate_share: 0.25
num_train_epochs: 4
