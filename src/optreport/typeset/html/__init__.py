"""The writer of HTML, for the screen and for the PDF."""
