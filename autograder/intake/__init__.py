"""From the files that a TA has to the cells that each student wrote."""
