"""Scaling, regression and principal components."""
