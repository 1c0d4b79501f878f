"""Reading a PDF: from its characters to lines, columns and paragraphs."""
