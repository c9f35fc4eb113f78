# One aspect a pass on roberta-base, with TMM's rates by layer. Add --task and the data. Not tuned.
model: pair
model_name_or_path: FacebookAI/roberta-base
learning_rate: 6.0e-5
per_device_train_batch_size: 32
num_train_epochs: 2
eval_steps: 175
