# HTML alone, unless --to asks for another of the formats in _quarto.yml.
format: html
