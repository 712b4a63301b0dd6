"""What Sphinx needs to build the site: its sources and its settings."""
