# Finds and judges terms and categories in SemEval-2014 Restaurants. A tenth of train serves as validation.
task: absa
dataset_name: semeval14-restaurants
model_name_or_path: FacebookAI/roberta-base
learning_rate: 1.0e-4
per_device_train_batch_size: 16
num_train_epochs: 5
