# The general model: finds and judges terms and categories in any review. Both corpora are free to redistribute.
task: absa
dataset_name: [mams, sample]
# MAMS's categories in the sample's list. Its `miscellaneous` has no counterpart.
category_map: [food=product, staff=service, ambience=place, menu=selection, miscellaneous=]
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 4.0e-4
per_device_train_batch_size: 32
num_train_epochs: 4
