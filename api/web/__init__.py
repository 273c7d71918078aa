"""The live site, on Litestar. Its routes are thin: parse, read a projection, respond."""
