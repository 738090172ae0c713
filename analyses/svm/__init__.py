"""Support code: binary SVMs fitted by scikit-learn's SVC, or by PIQP where SVC is slow."""
