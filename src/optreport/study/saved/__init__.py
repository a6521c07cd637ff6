"""The model that a study saves: its file, model.json, and its predictions for new rows."""
