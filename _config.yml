title: Categorical Perception in Neural Networks
author: The cplib contributors
copyright: "2027"
only_build_toc_files: true
bibtex_bibfiles: [references.bib]

# `cplib build` runs the chapters through papermill; Jupyter Book only renders them.
execute:
  execute_notebooks: "off"
  timeout: -1  # seconds that one cell may take; -1 for no limit

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

sphinx:
  recursive_update: true
  config:
    html_theme_options:
      navbar_persistent: []  # the sidebar already has a search box
    bibtex_reference_style: author_year
    nb_merge_streams: true
    nb_output_stderr: remove
    nb_render_markdown_format: myst
