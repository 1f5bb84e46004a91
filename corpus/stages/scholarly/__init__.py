"""Parts an article into header, body and bibliography, and reads the first and the last."""
