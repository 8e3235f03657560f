"""Linear algebra, regression, PCA, trends and the price equation, on plain arrays."""
