"""Pages from archives, files and folders."""
