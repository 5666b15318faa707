# With `--preset paper`: pushes that reach the published result, and no other change.
pushes: {impulses: [26.5, 280]}
