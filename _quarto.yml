project:
  type: website
  output-dir: _site
  render: ["reports/*.qmd"]
  pre-render: reports/_prepare.py
  # Word and PDF pages link to their tables too, and Quarto follows links in HTML only.
  resources: ["reports/exhibits/*/tables*.*"]

website:
  title: mixwright
  search: false
  sidebar:
    contents:
      - { href: reports/index.qmd, text: Front page }
      - { href: reports/slump.qmd, text: A worked example }
      - { href: reports/campaign.qmd, text: A worked campaign }
      - { href: reports/sbs-inverse-design.qmd, text: The inverse-design paper }
      - { href: reports/sbs-multiscale.qmd, text: The multi-scale paper }
      - { href: reports/rubber-aging.qmd, text: The rubber-aging paper }

execute:
  # Freezing would miss a changed data file. mixwright's own cache goes by content.
  freeze: false
  cache: false
  daemon: false
  echo: false
  output: asis

format:
  html:
    theme: default
    css: reports/_pages.css
    html-math-method: mathml
    toc: true
    toc-depth: 3
    code-overflow: wrap
    grid: { sidebar-width: 200px, body-width: 900px, margin-width: 200px }
  docx:
    reference-doc: reports/exhibits/_theme/reference.docx
  typst:
    template-partials: [reports/exhibits/_theme/typst-show.typ]
