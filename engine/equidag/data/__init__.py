"""From files to the table that is analysed."""
