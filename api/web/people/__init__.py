"""Routes for people, agents and staff. Each action is both a form and a JSON endpoint."""
