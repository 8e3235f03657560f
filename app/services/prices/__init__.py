"""Getting prices in, keeping them right, and reading them."""
