"""The push protocol: trials through the real nodes, ratings and reports."""
