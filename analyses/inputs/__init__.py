"""Data loading, preprocessing and train/test splits, with a record of each transformation."""
