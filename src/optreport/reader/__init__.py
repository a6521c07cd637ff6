"""Internal: reads the tables that users bring, as CSV, text or workbooks."""
