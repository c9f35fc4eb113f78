# The more accurate general model: reviews-minilm.yaml on a larger encoder.
task: absa
dataset_name: [mams, sample, sample-extra]
category_map: [food=product, staff=service, ambience=place, menu=selection, miscellaneous=]
label_shares: [positive=0.5, negative=0.27, neutral=0.23]
model_name_or_path: FacebookAI/roberta-base
learning_rate: 1.0e-4
per_device_train_batch_size: 32
num_train_epochs: 3
