"""Small utilities that know nothing about documents."""
