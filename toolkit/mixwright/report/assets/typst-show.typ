#set page(paper: "a4", margin: 25mm, numbering: "1")
#set text(size: 10.5pt)
#set par(justify: true, leading: 0.6em, spacing: 1em)
#set smartquote(enabled: false)
#set list(spacing: 0.8em)
#show link: set text(fill: rgb("#005a8e"))
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading: set par(justify: false)
#show heading.where(level: 1): set text(size: 15pt)
#show heading.where(level: 2): set text(size: 12.5pt)
#show heading.where(level: 3): set text(size: 11pt)

#let title-block(title, subtitle) = {
  block(below: 0.9em, par(justify: false, text(size: 20pt, weight: "bold", hyphenate: false, title)))
  if subtitle not in ("", []) { block(text(fill: luma(80), subtitle)) }
  line(length: 100%, stroke: 0.5pt)
}

$if(title)$
#set document(title: [$title$])
#title-block([$title$], [$subtitle$])
$endif$
