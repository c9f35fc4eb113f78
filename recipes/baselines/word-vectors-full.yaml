# A model on word vectors at the papers' size, with CapsNet's settings in Jiang et al. (2019), who do not give the others'.
# Add --model, --task and the data, and --embeddings for their GloVe. Not tuned.
embedding_size: 300
hidden_size: 300
dropout: 0.5
learning_rate: 3.0e-4
per_device_train_batch_size: 64
num_train_epochs: 20
