"""From text notebooks to the HTML book: jupytext, then papermill, then jupyter-book."""
