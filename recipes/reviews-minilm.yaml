# The general model: finds and judges terms and categories in any review. All its data is free to redistribute.
task: absa
dataset_name: [mams, sample, sample-extra]
# MAMS's categories in the sample's list. Its `miscellaneous` has no counterpart.
category_map: [food=product, staff=service, ambience=place, menu=selection, miscellaneous=]
# About those of ordinary reviews. MAMS is 45% neutral.
label_shares: [positive=0.55, negative=0.27, neutral=0.18]
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 4.0e-4
per_device_train_batch_size: 32
num_train_epochs: 4
