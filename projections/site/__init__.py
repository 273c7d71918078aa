"""The public site: a projection that yields bytes for a path. `serve` and `publish` share it."""
