# One aspect a pass on MiniLM. Add --task and the data; recipes/grids/small.yaml has the settings that match TMM's on MAMS.
model: pair
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
learning_rate: 4.0e-4
