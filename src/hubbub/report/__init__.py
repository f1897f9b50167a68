"""Result tables, their views for papers, and the report."""
