SELECT as_text(COLUMNS(*)) AS "\0" FROM cells
