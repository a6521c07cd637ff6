"""Formulas: MathJax lays TeX out, the layout becomes glyphs and shapes, and those become HTML."""
