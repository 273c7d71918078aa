"""The log in PostgreSQL. It needs the extra `postgres`."""
