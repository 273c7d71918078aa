"""The audit: what `verify` checks, in a home and in a published site."""
