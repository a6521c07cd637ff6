"""Part I, after Lee: linear models and gradient methods.

data.py draws the samples. The modules that sections.py names are the sections, and the others serve several.
"""
