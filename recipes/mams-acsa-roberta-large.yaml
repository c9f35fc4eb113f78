# MAMS-ACSA as in Wu et al. (2020), section 3.2.
task: acsa
dataset_name: mams
model_name_or_path: FacebookAI/roberta-large
learning_rate: 1.0e-5
lowest_rate_share: 1  # one rate for every layer
weight_decay: 0  # plain Adam
per_device_train_batch_size: 32  # the paper's batch, counted in sentences; divide it among several GPUs

# Ours: the paper gives no epochs, schedule or clipping.
num_train_epochs: 6
lr_scheduler_type: linear
warmup_steps: 0.1
max_grad_norm: 1.0
eval_strategy: steps
eval_steps: 50
save_strategy: steps
save_steps: 50
