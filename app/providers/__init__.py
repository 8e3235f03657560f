"""Outside data: providers of prices, and of the economy's and companies' figures."""
