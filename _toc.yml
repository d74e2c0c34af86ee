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
  - caption: What makes a category hard
    chapters:
      - file: textures
      - file: microfeatures
      - file: difficulty_model
      - file: difficulty_results
      - file: difficulty_discussion
      - file: difficulty_questions
  - caption: Reference
    chapters:
      - file: scoreboard
      - file: glossary
      - file: bibliography
