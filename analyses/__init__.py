"""The four experiments: soybean.py, digits.py, boosting.py and lab.py.

learners/   the algorithms that the courses ask students to implement
results/    the values that each experiment passes to its template: numbers, tables and verdicts
plots/      each experiment's figures
inputs/     data loading, preprocessing and train/test splits
svm/, tree/ the solvers that the learners use
"""
