"""The values that each experiment passes to its template: numbers, tables and verdicts."""
