"""The algorithms that the courses ask students to implement."""
