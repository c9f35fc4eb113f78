# CapsNet-BERT with MiniLM in BERT's place, at TMM's rates for that encoder. Add --task and the data.
model: capsnet-bert
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 4.0e-4
lowest_rate_share: 0.25
num_train_epochs: 4
