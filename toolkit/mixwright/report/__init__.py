"""Reports: prose, tables and figures put in order, and rendered by Quarto."""
