"""Part II, after Morin: regularisation, kernels and validation.

data.py checks and hands out the data. The modules that sections.py names are the sections, and the others
serve several.
"""
