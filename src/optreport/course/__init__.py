"""The course report. sections.py lists its sections, and project.py hands them to the engine."""
