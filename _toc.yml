format: jb-book
root: index
parts:
  - caption: Two toy problems
    chapters:
      - file: toy_1d
      - file: toy_2d
  - caption: Handwritten digits
    chapters:
      - file: digit_autoencoder
      - file: digit_boundary
      - file: digit_depth
      - file: digit_categoricality
  - caption: Reference
    chapters:
      - file: scoreboard
      - file: glossary
      - file: bibliography
