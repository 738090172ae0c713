"""The data types that stages and processes share. A stage imports these, not another stage."""
