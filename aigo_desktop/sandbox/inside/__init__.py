"""Source that the sandbox's own interpreter runs: any Python from 3.9, without this package installed.

The app never imports these modules. Every run waits for them, so they do without slow imports such as pathlib.
"""
