#set page(paper: "a4", margin: (x: 25mm, top: 20mm, bottom: 22mm), numbering: "1")
#set text(size: 10pt)
#set par(justify: true, leading: 0.55em, spacing: 0.95em)
#set smartquote(enabled: false)
#set list(spacing: 0.7em)
#show link: set text(fill: rgb("#005a8e"))
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading: set par(justify: false)
#show heading.where(level: 1): set text(size: 13.5pt)
#show heading.where(level: 2): set text(size: 11.5pt)
#show heading.where(level: 3): set text(size: 10pt)

#let title-block(title, subtitle) = {
  block(below: 0.9em, par(justify: false, text(size: 17pt, weight: "bold", hyphenate: false, title)))
  if subtitle not in ("", []) { block(text(fill: luma(80), subtitle)) }
  line(length: 100%, stroke: 0.5pt)
}

$if(title)$
#set document(title: [$title$])
#title-block([$title$], [$subtitle$])
$endif$
