"""Result tables, and their views for papers."""
