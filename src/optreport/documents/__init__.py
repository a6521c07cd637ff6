"""Internal: joins the engine to the typesetter, and builds whole documents."""
