"""Public data sets, and the one gate from a data frame and column roles to checked arrays."""
