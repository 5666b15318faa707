# With `--preset paper --resume`: harder pushes for a policy that already stands.
pushes: {impulses: [26.5, 190]}
learning: {noise: [0.22, 0.15]}
